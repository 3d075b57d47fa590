// A name may be dropped, brought back and dropped again, so releases are looked at in turn. Only on an index,
// where each look costs requests, does the walk leap ahead once the nearest few have failed.
#include "solve/repair/release_walk.h"

#include <future>

#include "solve/repair/requirement_closure.h"

namespace stackmend::solve {
namespace {

// After the first `dense` releases, only the nearest of each series such as 1.26.
void thin_out(std::deque<Offer>& offers, size_t dense, size_t most) {
  std::set<std::pair<long long, long long>> series;
  std::deque<Offer> kept;
  for (Offer& offer : offers) {
    const bool is_new = series.emplace(offer.version.part(0), offer.version.part(1)).second;
    if (kept.size() < dense || (is_new && kept.size() < most)) kept.push_back(std::move(offer));
  }
  offers = std::move(kept);
}

}  // namespace

ReleaseWalk::ReleaseWalk(const Lead& lead, Scope scope, const Cause& fault, const Trial& trial,
                         const NeedScreen& screen)
    : m_lead(lead),
      m_scope(scope),
      m_fault(fault),
      m_trial(trial),
      m_screen(screen),
      m_conda(trial.packages().conda_side(lead.installed)),
      m_bounds(bounds_on(lead.key, trial.packages())) {
  m_conda != nullptr ? list_conda_versions() : list_wheels();
}

bool ReleaseWalk::is_in_direction(const Version& version) const {
  return m_lead.direction == Lead::Direction::either ||
         (version > Version::parse(m_lead.installed->version)) ==
             (m_lead.direction == Lead::Direction::newer);
}

// Other packages may follow, but not the one that the change is made for.
bool ReleaseWalk::is_accepted(const std::string& version) const {
  return std::all_of(m_bounds.begin(), m_bounds.end(), [&](const Bound& bound) {
    const bool is_users = m_trial.packages().python_side(bound.user) == m_fault.user;
    const bool is_ignored = m_lead.installed != nullptr && !bound.admits(m_lead.installed->version);
    return bound.admits(version) || (!is_users && (m_scope == Scope::with_others || is_ignored));
  });
}

bool ReleaseWalk::may_be_in_scope(const Offer& offer) const {
  return m_scope == Scope::with_others ||
         !is_known_to_move_others(change_to(offer, m_trial, m_fault.user, ""), m_trial);
}

void ReleaseWalk::list_wheels() {
  constexpr size_t k_dense = 64, k_most = 128, k_most_sources = 12, k_fewest = 4;
  constexpr uint64_t k_most_bytes = uint64_t{2} << 30;
  for (const Offer* offer : candidates_for(m_lead.key, m_lead.specifier, m_trial)) {
    if (offer->is_wheel() != (m_scope == Scope::sources_alone) && is_in_direction(offer->version) &&
        is_accepted(offer->file.version) && !m_screen.is_ruled_out(offer->file) && may_be_in_scope(*offer))
      m_unseen.push_back(*offer);
  }
  const size_t most = m_scope == Scope::sources_alone
                          ? k_most_sources
                          : std::clamp<uint64_t>(k_most_bytes / (m_screen.weight() + 1), k_fewest, k_most);
  thin_out(m_unseen, std::min(most / 2, k_dense), most);
}

// Each look is a run of conda's solver and a download, so there are few.
void ReleaseWalk::list_conda_versions() {
  constexpr size_t k_dense = 2, k_most = 6;
  const std::optional<Version> installed = Version::parse(m_conda->version);
  if (m_scope != Scope::wheels_alone || !installed) return;
  std::set<Version> known;
  m_trial.available().attempt(m_lead.key, [&] {
    for (const std::string& text : m_trial.available().sources.conda->versions_of(m_conda->name)) {
      const std::optional<Version> version = Version::parse(text);
      if (version && !version->is_prerelease() && is_in_direction(*version) && is_accepted(text) &&
          !m_trial.available().is_excluded(m_conda->name, text) &&
          m_trial.available().admits_conda(m_conda->name, m_lead.key, text))
        known.insert(*version);
    }
  });
  const std::vector<Version> versions(known.begin(), known.end());
  for (const size_t position : nearest_first(versions, *installed))
    m_unseen.push_back({versions[position], {.name = m_conda->name, .version = versions[position].text()}});
  thin_out(m_unseen, k_dense, k_most);
}

std::string ReleaseWalk::reason() const {
  return m_screen.size() > 0 && m_lead.installed != nullptr
             ? "the nearest version that " + m_screen.describe()
             : m_lead.reason;
}

std::optional<Changes> ReleaseWalk::look_at_conda(const Offer& offer) const {
  const CondaSource& conda = *m_trial.available().sources.conda;
  std::optional<Changes> changes = conda.changes_for(
      {m_trial.advisor().installer_for(m_conda), {offer.file.name + "==" + offer.file.version}});
  if (!changes || changes->empty()) return std::nullopt;
  // The others are fetched only if no smaller move is found.
  Changes own;
  for (PackageChange& change : *changes) {
    if (change.name == offer.file.name) own.push_back(change);
    change.reason = change.name == m_conda->name ? reason() : "conda changes it with " + m_conda->name;
  }
  const bool passes = !own.empty() && !conda.unpacked(own.front().file).empty() && m_screen.passes(own);
  return passes ? changes : std::nullopt;
}

std::optional<Changes> ReleaseWalk::look_at(const Offer& offer) const {
  const AvailableReleases& available = m_trial.available();
  std::optional<Changes> passed;
  if (m_conda == nullptr && m_screen.is_ruled_out(offer.file)) return passed;
  available.attempt(m_lead.key, [&] {
    available.tell(offer.file.name + " " + offer.file.version);
    if (m_conda != nullptr) {
      passed = look_at_conda(offer);
      return;
    }
    const PackageChange change = change_to(offer, m_trial, m_fault.user, reason());
    const auto fits = [&] {
      return available.takes_this_python(available.metadata_of(offer.file).requires_python) &&
             keeps_all_content(change, m_trial) != (m_scope == Scope::with_others);
    };
    // The cheaper question comes first.
    const bool screens_first = m_screen.size() > 0 && m_screen.weight() == 0;
    if (screens_first ? m_screen.passes({change}) && fits() : fits() && m_screen.passes({change}))
      passed = {change};
  });
  return passed;
}

// Among the unseen releases on one side of the installed one, where those begin that pass the screen.
std::optional<size_t> ReleaseWalk::find_edge(bool among_newer) const {
  std::vector<size_t> side;
  for (size_t i = 0; i < m_unseen.size(); ++i) {
    if ((m_unseen[i].version > Version::parse(m_lead.installed->version)) == among_newer) side.push_back(i);
  }
  const auto fails = [&](size_t position) {
    bool passes = false;
    if (m_trial.available().has_failed_often(m_lead.key)) return true;
    m_trial.available().attempt(m_lead.key, [&] {
      passes = m_screen.passes({change_to(m_unseen[position], m_trial, m_fault.user, "")});
    });
    return !passes;
  };
  // The stride doubles, since the farthest releases may lack the name too.
  std::ptrdiff_t stride = 8;
  for (auto start = side.begin(); start != side.end(); stride *= 2) {
    const auto last = start + std::min(stride, side.end() - start) - 1;
    if (!fails(*last)) return *std::partition_point(start, last, fails);
    start = last + 1;
  }
  return std::nullopt;
}

// What is leapt over stays in line, behind the edge and the releases beyond it.
void ReleaseWalk::leap() {
  std::future<std::optional<size_t>> newer = std::async([this] { return find_edge(true); });
  const size_t older_edge = find_edge(false).value_or(SIZE_MAX);
  const size_t edge = std::min(older_edge, newer.get().value_or(SIZE_MAX));
  if (edge == SIZE_MAX) return;
  std::rotate(m_unseen.begin(), m_unseen.begin() + static_cast<std::ptrdiff_t>(edge), m_unseen.end());
  m_passed.push_back(m_unseen.front());
  m_unseen.pop_front();
}

void ReleaseWalk::look_ahead() {
  constexpr size_t k_most_at_once = 8, k_seen_before_leap = 3, k_worth_a_leap = 12;
  const bool is_light = m_conda == nullptr && m_scope != Scope::sources_alone && m_screen.weight() == 0;
  if (is_light && m_seen == k_seen_before_leap && m_unseen.size() > k_worth_a_leap && m_screen.size() > 0 &&
      m_lead.installed != nullptr && !m_unseen.front().file.is_local()) {
    ++m_seen;
    return leap();
  }
  const size_t count = std::min({is_light ? m_seen + 1 : 1, k_most_at_once, m_unseen.size()});
  std::vector<std::future<bool>> looks;
  looks.reserve(count);
  for (size_t i = 0; i < count; ++i)
    looks.push_back(std::async([this, i] { return look_at(m_unseen[i]).has_value(); }));
  for (size_t i = 0; i < count; ++i) {
    if (looks[i].get()) m_passed.push_back(m_unseen[i]);
  }
  m_unseen.erase(m_unseen.begin(), m_unseen.begin() + static_cast<std::ptrdiff_t>(count));
  m_seen += count;
}

std::optional<Changes> ReleaseWalk::next() {
  while (!m_passed.empty() || (!m_unseen.empty() && !m_trial.available().has_failed_often(m_lead.key))) {
    if (m_passed.empty()) {
      look_ahead();
      continue;
    }
    // A second look fetches nothing, unless the screen asks more by now.
    std::optional<Changes> changes = look_at(m_passed.front());
    m_passed.pop_front();
    if (changes) return changes;
  }
  return std::nullopt;
}

}  // namespace stackmend::solve
