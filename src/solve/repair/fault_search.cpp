// Moves are tried in the order of their size: variables, one package's wheels, one package's sources, and
// then whatever takes several packages.
#include "solve/repair/fault_search.h"

#include <list>

#include "base/format.h"
#include "solve/repair/release_walk.h"
#include "solve/repair/requirement_closure.h"

namespace stackmend::solve {
namespace {

using Scope = ReleaseWalk::Scope;

size_t size_of(const Trial& trial) { return trial.net_move().changes.size(); }

class FaultSearch {
 public:
  // `settled` are the packages whose change has led to this fault.
  FaultSearch(SharedTrial from, std::vector<const Cause*> faults, Strings settled)
      : m_from(std::move(from)), m_faults(std::move(faults)), m_settled(std::move(settled)) {}

  Mending run() {
    SharedTrial found = try_plain_moves();
    if (!found) follow(leads_for(fault(), *m_from));
    for (const Scope scope : {Scope::wheels_alone, Scope::sources_alone}) {
      for (Track& track : m_tracks) found = found ? found : try_alone(track, scope);
    }
    for (Move& move : last_resorts_for(fault())) found = found ? found : try_move(std::move(move));
    if (!found) found = try_larger_moves();
    if (!found) explain_tracks();
    m_result.trial = std::move(found);
    return m_result;
  }

  SharedTrial run_with(const Package& package) {
    follow(
        {{.key = package.key, .installed = &package, .reason = "the nearest version that fixes them all"}});
    return m_tracks.empty() ? nullptr : try_alone(m_tracks.front(), Scope::wheels_alone);
  }

 private:
  struct Track {
    Lead lead;
    NeedScreen screen;
  };

  // A move that takes several packages: known to, or found to cause errors that need moves of their own.
  struct LargerMove {
    size_t least_size = 0;
    Move move;
  };

  const Cause& fault() const { return *m_faults.front(); }
  const AvailableReleases& available() const { return m_from->available(); }

  void follow(const std::vector<Lead>& leads) {
    // Another release is no answer to an index that failed to deliver the right one.
    if (m_has_failed_to_fetch && calls_for_reinstall(fault())) return;
    for (const Lead& lead : leads) {
      if (includes(m_settled, lead.key)) continue;
      if (const std::string reason =
              lead.installed != nullptr ? reason_to_keep(*lead.installed, *m_from) : "";
          !reason.empty()) {
        add_once(m_result.reasons, reason);
        continue;
      }
      m_tracks.push_back({lead, NeedScreen(*m_from, lead.key)});
      for (const Cause* each : m_faults) {
        if (!calls_for_reinstall(*each)) m_tracks.back().screen.learn(*each, *m_from);
      }
    }
  }

  // conda's solver does not know the project's pins.
  bool keeps_pins(const PackageChange& change) const {
    if (change.installer.kind != Installer::Kind::conda || change.kind == PackageChange::Kind::remove)
      return true;
    const Package* old = m_from->packages().python_side(m_from->packages().find_conda(change.name));
    return available().admits_conda(change.name, old != nullptr ? old->key : change.name,
                                    change.file.version);
  }

  // Null if a pin forbids it, or its files cannot be read.
  SharedTrial diagnose(Move move) {
    if (!std::ranges::all_of(move.changes, [&](const PackageChange& each) { return keeps_pins(each); }))
      return nullptr;
    const std::string name = move.changes.empty() ? fault().finding.subject : move.changes.back().name;
    if (!move.changes.empty())
      available().tell(compose("the environment with {} {}", name, move.changes.back().file.version));
    SharedTrial trial;
    m_has_failed_to_fetch |=
        !available().attempt(name, [&] { trial = std::make_shared<const Trial>(m_from, std::move(move)); });
    return trial;
  }

  bool mends(const Trial& trial) const {
    return std::none_of(m_faults.begin(), m_faults.end(),
                        [&](const Cause* each) { return trial.has_error(*each); });
  }

  const Cause* first_new_error(const Trial& trial) const {
    const auto found = std::find_if(trial.errors().begin(), trial.errors().end(),
                                    [&](const Cause& each) { return !m_from->has_error(each); });
    return found == trial.errors().end() ? nullptr : &*found;
  }

  SharedTrial try_move(Move move, NeedScreen* screen = nullptr) {
    SharedTrial trial = diagnose(move);
    if (!trial) return nullptr;
    const Cause* new_error = first_new_error(*trial);
    if (mends(*trial) && new_error == nullptr) return trial;
    for (const Cause& error : trial->errors()) {
      const bool matters =
          !m_from->has_error(error) || std::any_of(m_faults.begin(), m_faults.end(), [&](const Cause* each) {
            return is_same_fault(each->finding, error.finding);
          });
      if (screen != nullptr && matters) screen->learn(error, *trial);
    }
    if (mends(*trial)) m_larger.push_back({move.changes.size() + 1, std::move(move)});
    return nullptr;
  }

  SharedTrial try_plain_moves() {
    for (const PlainMove& work_out : plain_moves_for(fault(), *m_from)) {
      std::optional<Move> move;
      m_has_failed_to_fetch |= !available().attempt(fault().finding.subject, [&] { move = work_out(); });
      if (!move) continue;
      const size_t size = move->changes.size();
      if (size > 1 && move->changes.front().installer.kind == Installer::Kind::conda) {
        m_larger.push_back({size, std::move(*move)});
      } else if (SharedTrial trial = try_move(std::move(*move))) {
        return trial;
      }
    }
    return nullptr;
  }

  SharedTrial try_alone(Track& track, Scope scope) {
    // A whole diagnosis reads most of a wheel.
    constexpr size_t k_most_diagnoses = 8;
    ReleaseWalk walk(track.lead, scope, fault(), *m_from, track.screen);
    for (size_t diagnoses = 0; diagnoses < k_most_diagnoses; ++diagnoses) {
      std::optional<Changes> changes = walk.next();
      if (!changes) break;
      if (changes->size() > 1) {
        m_larger.push_back({changes->size(), {std::move(*changes)}});
      } else if (SharedTrial trial = try_move({std::move(*changes)}, &track.screen)) {
        return trial;
      }
    }
    return nullptr;
  }

  void add_moves_with_requirements(const Track& track) {
    constexpr size_t k_most_closures = 6;
    ReleaseWalk walk(track.lead, Scope::with_others, fault(), *m_from, track.screen);
    for (size_t closures = 0; closures < k_most_closures; ++closures) {
      const std::optional<Changes> first = walk.next();
      if (!first) break;
      std::optional<Changes> changes = with_requirements(first->front(), *m_from, m_settled);
      if (!changes) continue;
      m_larger.push_back({changes->size(), {std::move(*changes)}});
      if (m_larger.back().least_size == 2) break;
    }
  }

  // Mends the errors that a move causes or uncovers. Null if one of them stays.
  SharedTrial follow_up(SharedTrial trial) {
    constexpr size_t k_most_settled = 32, k_deepest = 3;
    for (size_t depth = 0; const Cause* error = first_new_error(*trial); ++depth) {
      Strings settled = m_settled;
      for (const Trial* each = trial.get(); each != m_from.get(); each = each->earlier()) {
        for (const PackageChange& change : each->move().changes)
          settled.push_back(normal_package_name(change.name));
      }
      const bool may_go_on = m_settled.empty() && depth < k_deepest && settled.size() < k_most_settled;
      settled.emplace_back();  // a move without packages counts as a level too
      SharedTrial next = may_go_on ? FaultSearch(trial, {error}, settled).run().trial : nullptr;
      if (!next) {
        const Changes& changes = trial->move().changes;
        if (m_result.reasons.empty() && !changes.empty())
          m_result.reasons.push_back(
              compose("if one were to {}, then {}", changes.front().summary(), error->finding.summary));
        return nullptr;
      }
      trial = std::move(next);
    }
    return mends(*trial) ? trial : nullptr;
  }

  SharedTrial try_larger_moves() {
    constexpr size_t k_most_tried = 4;
    for (const Track& track : m_tracks) add_moves_with_requirements(track);
    std::stable_sort(m_larger.begin(), m_larger.end(), [](const LargerMove& left, const LargerMove& right) {
      return left.least_size < right.least_size;
    });
    m_larger.resize(std::min(m_larger.size(), k_most_tried));
    SharedTrial best;
    for (LargerMove& larger : m_larger) {
      if (best && size_of(*best) <= size_of(*m_from) + larger.least_size) break;
      SharedTrial trial = diagnose(std::move(larger.move));
      trial = trial && mends(*trial) ? follow_up(std::move(trial)) : nullptr;
      if (trial && (!best || size_of(*trial) < size_of(*best))) best = std::move(trial);
    }
    return best;
  }

  void explain_tracks() {
    for (const Track& track : m_tracks) {
      const std::string& key = track.lead.key;
      if (m_from->packages().conda_side(track.lead.installed) != nullptr) {
        m_result.reasons.push_back(compose("no nearby conda version of {} fixes this", key));
      } else if (!available().offers_of(key).empty()) {
        const std::string need = track.screen.describe();
        m_result.reasons.push_back(
            compose("no version of {} was found that {} and fits in", key, need.empty() ? "fixes it" : need));
      } else if (track.lead.installed == nullptr || track.lead.installed == fault().provider) {
        m_result.unpublished = key;
      }
    }
  }

  SharedTrial m_from;
  std::vector<const Cause*> m_faults;
  Strings m_settled;
  std::list<Track> m_tracks;
  std::vector<LargerMove> m_larger;
  bool m_has_failed_to_fetch = false;
  Mending m_result;
};

}  // namespace

Mending mend(const SharedTrial& from, const Cause& fault) { return FaultSearch(from, {&fault}, {}).run(); }

SharedTrial mend_all_with(const SharedTrial& from, const Package& package,
                          const std::vector<const Cause*>& faults) {
  return FaultSearch(from, faults, {}).run_with(package);
}

}  // namespace stackmend::solve
