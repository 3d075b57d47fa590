#include "history/release_search.h"

#include "base/format.h"

namespace stackmend {
namespace {

// A release whose extensions were built for NumPy 1 seldom says so.
const Requirement k_numpy_1{.name = "numpy", .specifier = "<2", .marker = "built for NumPy 1"};

bool is_one_version(std::string_view specifier) {
  return specifier.starts_with("==") && specifier.find_first_of("*,+") == std::string_view::npos;
}

bool admits_version(const std::string& specifier, const std::string& version) {
  return meets_specifier(version, specifier) != false;
}

std::string first_numbers(const Version& version, size_t count) {
  Strings numbers;
  for (size_t i = 0; i < count; ++i) numbers.push_back(std::to_string(version.part(i)));
  return join(numbers, ".");
}

// The shortest version above `below` that `version` starts with: 4.12 between 4.11.0.86 and 4.12.0.88.
std::string shortest_above(const Version& below, const Version& version) {
  for (size_t count = 1; count < version.release().size() && version.epoch() == 0; ++count) {
    const std::string text = first_numbers(version, count);
    if (Version::parse(text) > below) return text;
  }
  return version.text();
}

// By the number of series between, then of releases. Of another series the last patch comes first.
void sort_nearest_first(std::vector<const PastRelease*>& releases, std::span<const PastRelease> all,
                        const Version& installed) {
  std::vector<std::ptrdiff_t> series(all.size());
  for (size_t i = 1; i < all.size(); ++i)
    series[i] = series[i - 1] + (all[i].version.has_same_minor(all[i - 1].version) ? 0 : 1);
  const std::ptrdiff_t own = std::min(
      std::ranges::lower_bound(all, installed, {}, &PastRelease::version) - all.begin(), std::ssize(all) - 1);
  std::ranges::sort(releases, {}, [&](const PastRelease* release) {
    const std::ptrdiff_t index = release - all.data();
    const std::ptrdiff_t apart =
        std::abs(series[static_cast<size_t>(index)] - series[static_cast<size_t>(own)]);
    return std::tuple(apart, apart == 0 ? std::abs(index - own) : 0, -index);
  });
}

}  // namespace

const Installation::Package* ReleaseSearch::find_installed(const std::string& key) const {
  const auto found = m_installed.packages.find(key);
  return found == m_installed.packages.end() ? nullptr : &found->second;
}

std::optional<Version> ReleaseSearch::installed_version(const std::string& key) const {
  const Installation::Package* package = find_installed(key);
  const std::optional<Version> version = package != nullptr ? Version::parse(package->version) : std::nullopt;
  return version ? std::optional(version->without_local()) : std::nullopt;
}

bool ReleaseSearch::must_stay(const std::string& key) const {
  const Installation::Package* package = find_installed(key);
  if (package == nullptr) return false;
  const auto pin = m_installed.pins.find(key);
  const bool is_pinned = pin != m_installed.pins.end() && is_one_version(pin->second) &&
                         admits_version(pin->second, package->version);
  return package->is_kept || is_pinned || m_fixed.contains(key);
}

const std::vector<Requirement>& ReleaseSearch::requirements_of(const std::string& key,
                                                               const PastRelease& release) {
  const auto [entry, is_new] = m_requirements.try_emplace(&release);
  std::vector<Requirement>& requirements = entry->second;
  if (!is_new || release.requirements == nullptr) return requirements;
  const Installation::Package* old = find_installed(key);
  const auto names = [](const std::vector<Requirement>& list, const std::string& name) {
    return std::ranges::find(list, name, &Requirement::key) != list.end();
  };
  // Older releases of jax name their jaxlib only in extras, which is no less binding once it is installed.
  std::map<std::string, Requirement> companions;
  for (const std::string& line : *release.requirements) {
    const bool is_extra = contains(after(line, ";"), "extra");
    if (is_extra && (old == nullptr || !contains(before(line, ";"), "=="))) continue;
    const std::optional<Requirement> requirement = parse_requirement(line);
    if (!requirement) continue;
    if (evaluate_marker(requirement->marker, m_installed.markers) == true) {
      requirements.push_back(*requirement);
    } else if (is_extra && requirement->specifier == "==" + release.version.text()) {
      companions.emplace(requirement->key(), *requirement);
    }
  }
  for (const auto& [name, companion] : companions) {
    if (name != key && find_installed(name) != nullptr && !names(requirements, name))
      requirements.push_back(companion);
  }
  if (release.numpy_abi == 1 && key != "numpy") requirements.push_back(k_numpy_1);
  return requirements;
}

bool ReleaseSearch::gives_needs(const std::string& key, const PastRelease& release) const {
  const auto needs = m_needs.find(key);
  return needs == m_needs.end() || std::ranges::all_of(needs->second, [&](const ApiNeed& need) {
           return gives(*m_history.package(key), release, need) == Presence::present;
         });
}

const std::vector<const PastRelease*>& ReleaseSearch::candidates_of(const std::string& key) {
  const auto [entry, is_new] = m_candidates.try_emplace(key);
  std::vector<const PastRelease*>& candidates = entry->second;
  if (!is_new) return candidates;
  const std::span<const PastRelease> all = m_history.package(key)->releases();
  const std::optional<Version> installed = installed_version(key);
  const auto pin = m_installed.pins.find(key);
  // Nothing says which of the installed extensions would survive that.
  const bool stays_numpy_1 = key == "numpy" && installed && installed->part(0) == 1 && !m_needs.contains(key);
  for (const PastRelease& release : all) {
    if (release.requirements == nullptr || release.version == installed ||
        (stays_numpy_1 && release.version.part(0) > 1) || !gives_needs(key, release) ||
        !release.installs_on(m_installed.target))
      continue;
    if (pin == m_installed.pins.end() || admits_version(pin->second, release.version.text())) {
      candidates.push_back(&release);
    } else if (m_obstacle.empty()) {
      m_obstacle = compose("{} is pinned to {}", key, pin->second);
    }
  }
  if (installed) {
    sort_nearest_first(candidates, all, *installed);
  } else {
    std::ranges::reverse(candidates);
  }
  return candidates;
}

// What is absent the installer adds by itself, within the bounds that it can read.
void ReleaseSearch::add_unmet_requirements(const std::string& key, const PastRelease& release,
                                           std::vector<Breach>& found) {
  for (const Requirement& requirement : requirements_of(key, release)) {
    const std::string wanted = requirement.key();
    const bool is_unwritten = requirement.marker == k_numpy_1.marker;
    bool is_met = !is_unwritten;
    if (const auto moved = m_moves.find(wanted); moved != m_moves.end()) {
      is_met = admits_version(requirement.specifier, moved->second.release->version.text());
    } else if (const Installation::Package* package = find_installed(wanted)) {
      is_met = admits_version(requirement.specifier, package->version);
    }
    if (is_met) continue;
    const std::string fact = is_unwritten ? "is built for NumPy 1" : "requires " + requirement.text();
    found.push_back({wanted, compose("{} {} {}", key, release.version.text(), fact)});
  }
}

void ReleaseSearch::add_broken_dependents(const std::string& key, const PastRelease& release,
                                          std::vector<Breach>& found) {
  const Installation::Package* old = find_installed(key);
  const std::string& version = release.version.text();
  for (const auto& [name, dependent] : m_installed.packages) {
    if (m_moves.contains(name)) continue;
    for (const Requirement& requirement : dependent.requirements) {
      if (requirement.specifier.empty() || requirement.key() != key ||
          admits_version(requirement.specifier, version))
        continue;
      // One that is broken already is no worse off, unless the fix is made for it.
      if (old == nullptr || m_fixed.contains(name) || admits_version(requirement.specifier, old->version))
        found.push_back({name, compose("{} {} requires {}", name, dependent.version, requirement.text())});
    }
    const PackageHistory* past =
        key == "numpy" && release.version.part(0) > 1 ? m_history.package(name) : nullptr;
    const PastRelease* built = past != nullptr ? past->find_release(dependent.version) : nullptr;
    if (built != nullptr && built->numpy_abi == 1 && name != key)
      found.push_back({name, compose("{} {} is built for NumPy 1", name, dependent.version)});
  }
}

std::vector<ReleaseSearch::Breach> ReleaseSearch::breaches() {
  std::vector<Breach> found;
  for (const auto& [key, move] : m_moves) {
    add_unmet_requirements(key, *move.release, found);
    add_broken_dependents(key, *move.release, found);
  }
  return found;
}

bool ReleaseSearch::settle() {
  std::vector<Breach> open = breaches();
  for (const Breach& breach : open) {
    if (!m_moves.contains(breach.package) && !must_stay(breach.package)) continue;
    if (m_obstacle.empty()) m_obstacle = breach.reason;
    return false;
  }
  // The needs come first, so that the others follow them.
  for (const auto& [key, needs] : m_needs) {
    if (m_moves.contains(key)) continue;
    // A new package should fit in, while a changed one should stay near.
    return (find_installed(key) == nullptr && try_releases({key}, false)) || try_releases({key}, true);
  }
  const auto next = std::ranges::find_if(
      open, [&](const Breach& breach) { return m_history.package(breach.package) != nullptr; });
  if (next == open.end() || try_releases(*next, true)) return true;
  if (m_obstacle.empty()) m_obstacle = next->reason;
  return false;
}

bool ReleaseSearch::try_releases(const Breach& breach, bool may_move_others) {
  const auto moved_count = [&] {
    return std::ranges::count_if(breaches(),
                                 [&](const Breach& each) { return find_installed(each.package) != nullptr; });
  };
  const std::ptrdiff_t earlier = may_move_others ? 0 : moved_count();
  for (const PastRelease* release : candidates_of(breach.package)) {
    if (m_tries_left == 0) break;
    --m_tries_left;
    m_moves[breach.package] = {release, breach.reason};
    if ((may_move_others || moved_count() <= earlier) && settle()) return true;
  }
  m_moves.erase(breach.package);
  return false;
}

// Empty where the installer cannot come to stay on an older release that will not do.
std::string ReleaseSearch::lower_bound(const PackageHistory& package, const PastRelease& chosen) const {
  const std::optional<Version> installed = installed_version(package.name());
  if (installed > chosen.version) return "";
  const PastRelease* first = &chosen;
  const PastRelease* oldest = package.releases().data();
  const auto needs = m_needs.find(package.name());
  for (const PastRelease* each = &chosen; each != oldest;) {
    --each;
    const auto is_missing = [&](const ApiNeed& need) {
      return gives(package, *each, need) == Presence::missing;
    };
    const bool is_beyond =
        installed && (each->version <= *installed || !each->version.has_same_minor(chosen.version));
    if (is_beyond || (needs != m_needs.end() && std::ranges::any_of(needs->second, is_missing)))
      return ">=" +
             shortest_above(std::max((first - 1)->version, installed.value_or(Version())), first->version);
    if (gives_needs(package.name(), *each)) first = each;
  }
  return installed ? ">=" + first->version.text() : "";
}

// An installer takes the newest release that a specifier admits, so the chosen one is made that.
std::string ReleaseSearch::specifier_for(const std::string& key, const PastRelease& chosen) {
  const std::string exact = "==" + chosen.version.text();
  const auto needs = m_needs.find(key);
  if (needs != m_needs.end() &&
      std::ranges::find(needs->second, exact, &ApiNeed::specifier) != needs->second.end())
    return exact;
  const PackageHistory& package = *m_history.package(key);
  Strings clauses = {lower_bound(package, chosen)};
  const std::span<const PastRelease> later =
      package.releases().subspan(static_cast<size_t>(&chosen - package.releases().data()) + 1);
  const std::optional<Version>& python = m_installed.target.python;
  const auto may_be_taken = [&](const PastRelease& each) {
    return !each.is_yanked && (!python || admits_version(each.requires_python, python->text()));
  };
  const bool is_downgrade = installed_version(key) > chosen.version;
  if (later.empty() && is_downgrade) return "<=" + chosen.version.text();
  if (is_downgrade || std::ranges::any_of(later, may_be_taken))
    clauses.push_back("<" + shortest_above(chosen.version, later.front().version));
  std::erase(clauses, "");
  return join(clauses, ",");
}

std::vector<VersionBound> ReleaseSearch::bounds() {
  std::vector<VersionBound> all;
  for (const auto& [key, move] : m_moves)
    all.push_back(
        {key, move.release, specifier_for(key, *move.release), !m_needs.contains(key), move.reason});
  std::ranges::stable_sort(all, {}, &VersionBound::is_follower);
  std::vector<Breach> dependents;
  for (const auto& [key, move] : m_moves) add_broken_dependents(key, *move.release, dependents);
  for (const Breach& dependent : dependents) {
    if (std::ranges::find(all, dependent.package, &VersionBound::package) == all.end())
      all.push_back({.package = dependent.package, .is_follower = true, .reason = dependent.reason});
  }
  return all;
}

std::optional<std::vector<VersionBound>> ReleaseSearch::run(const NeedsByPackage& needs,
                                                            std::set<std::string> fixed) {
  constexpr size_t k_most_tries = 4000;
  m_needs = needs;
  m_fixed = std::move(fixed);
  m_candidates.clear();
  m_moves.clear();
  m_obstacle.clear();
  m_tries_left = k_most_tries;
  for (const auto& [key, asked] : needs) {
    m_fixed.erase(key);
    if (const Installation::Package* package = find_installed(key); package != nullptr && package->is_kept) {
      m_obstacle = key + " is not an installer's to change";
      return std::nullopt;
    }
  }
  return settle() ? std::optional(bounds()) : std::nullopt;
}

}  // namespace stackmend
