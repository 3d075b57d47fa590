#include "solve/repair/requirement_closure.h"

#include "base/format.h"
#include "solve/repair/candidates.h"

namespace stackmend::solve {
namespace {

// A package that has to be added or changed.
struct UnmetRequirement {
  std::string key;
  std::string specifier;
  std::string reason;
  const Package* user = nullptr;
  bool is_by_url = false;  // so no index has it
};

const PackageChange* change_of(const Changes& changes, const std::string& key) {
  const auto found = std::find_if(changes.begin(), changes.end(),
                                  [&](const PackageChange& each) { return each.name == key; });
  return found == changes.end() ? nullptr : &*found;
}

class Closure {
 public:
  // The history has one platform's requirements of a release, so it guides a search but does not end it.
  enum class Source { history_first, index };

  Closure(const Trial& trial, Strings settled, Source source, OfferFilter narrow = {})
      : m_trial(trial),
        m_packages(trial.packages()),
        m_settled(std::move(settled)),
        m_source(source),
        m_narrow(std::move(narrow)) {}

  std::vector<UnmetRequirement> unmet_requirements(const Changes& changes) const {
    std::vector<UnmetRequirement> found;
    std::map<std::string, Strings> extras;
    for (const PackageChange& change : changes) {
      const Package* old = m_packages.find(change.name);
      const Strings& lines = requirement_lines(change.file);
      for (const Requirement& requirement : m_packages.applying_requirements(lines, extras[change.name])) {
        for (const std::string& extra : requirement.extras) add_once(extras[requirement.key()], extra);
        if (is_met(requirement, changes, old)) continue;
        found.push_back({requirement.key(), requirement.specifier,
                         compose("{} {} requires {}{}", change.name, change.file.version, requirement.name,
                                 requirement.specifier),
                         old, !requirement.url.empty()});
      }
      for (const Bound& bound : bounds_on(change.name, m_packages)) {
        // One that was not content before is no worse off.
        if (change_of(changes, bound.user->key) != nullptr || bound.admits(change.file.version) ||
            (old != nullptr && !bound.admits(old->version)))
          continue;
        found.push_back(
            {bound.user->key, "",
             compose("{} does not accept {} {}", bound.user->label(), change.name, change.file.version)});
      }
    }
    return found;
  }

  // Depth first. False leaves `changes` as they were.
  bool complete(Changes& changes) {
    const std::vector<UnmetRequirement> open = unmet_requirements(changes);
    if (open.empty()) return true;
    if (!std::all_of(open.begin(), open.end(), [&](const UnmetRequirement& each) {
          return !each.is_by_url && may_change(each.key, changes);
        }))
      return false;
    const std::vector<const Offer*> offers = offers_for(open.front().key, open);
    // A release that fits in as things are saves a package over a nearer one that does not.
    for (const bool must_fit_in : {true, false}) {
      for (const Offer* offer : offers) {
        if (m_looks_left == 0 || m_trial.available().has_failed_often(offer->file.name)) return false;
        --m_looks_left;
        changes.push_back(change_to(*offer, m_trial, open.front().user, open.front().reason));
        bool is_done = false;
        m_trial.available().attempt(offer->file.name, [&] {
          m_trial.available().tell(offer->file.name + " " + offer->file.version);
          is_done =
              takes_this_python(offer->file) && fits_in(changes, open) == must_fit_in && complete(changes);
        });
        if (is_done) return true;
        changes.pop_back();
      }
    }
    return false;
  }

 private:
  const PastRelease* remembered(const ReleaseFile& file) const {
    const PastRelease* release = m_source == Source::history_first ? past_release_of(file) : nullptr;
    return release != nullptr && release->requirements != nullptr ? release : nullptr;
  }

  const Strings& requirement_lines(const ReleaseFile& file) const {
    const PastRelease* release = remembered(file);
    return release != nullptr ? *release->requirements : m_trial.available().metadata_of(file).requirements;
  }

  bool takes_this_python(const ReleaseFile& file) const {
    const PastRelease* release = remembered(file);
    return m_trial.available().takes_this_python(release != nullptr
                                                     ? release->requires_python
                                                     : m_trial.available().metadata_of(file).requires_python);
  }

  bool is_met(const Requirement& requirement, const Changes& changes, const Package* old) const {
    const std::string key = requirement.key();
    if (const PackageChange* change = change_of(changes, key))
      return requirement.url.empty() && meets_specifier(change->file.version, requirement.specifier) != false;
    if (const Package* installed = m_packages.find(key))
      return meets_specifier(installed->version, requirement.specifier) != false;
    // What the installed release did without, the user has left out or stood in for.
    return m_packages.find_conda(key) != nullptr ||
           (old != nullptr && m_packages.requires_package(*old, key));
  }

  bool may_change(const std::string& key, const Changes& changes) const {
    if (change_of(changes, key) != nullptr || includes(m_settled, key)) return false;
    const Package* package = m_packages.find(key);
    if (package == nullptr) return m_packages.find_conda(key) == nullptr;
    return m_packages.conda_side(package) == nullptr && reason_to_keep(*package, m_trial).empty();
  }

  bool fits_in(const Changes& changes, const std::vector<UnmetRequirement>& earlier) const {
    const std::vector<UnmetRequirement> now = unmet_requirements(changes);
    return std::all_of(now.begin(), now.end(), [&](const UnmetRequirement& each) {
      const auto is_same = [&](const UnmetRequirement& other) { return other.reason == each.reason; };
      return m_packages.find(each.key) == nullptr || std::any_of(earlier.begin(), earlier.end(), is_same);
    });
  }

  std::vector<const Offer*> offers_for(const std::string& key,
                                       const std::vector<UnmetRequirement>& open) const {
    constexpr size_t k_most_offers = 16;
    Strings specifiers;
    for (const UnmetRequirement& each : open) {
      if (each.key == key && !each.specifier.empty()) specifiers.push_back(each.specifier);
    }
    std::vector<const Offer*> offers = candidates_for(key, join(specifiers, ","), m_trial);
    const std::vector<Bound> bounds = bounds_on(key, m_packages);
    std::stable_partition(offers.begin(), offers.end(), [&](const Offer* offer) {
      return offer->is_wheel() && std::all_of(bounds.begin(), bounds.end(), [&](const Bound& bound) {
               return bound.admits(offer->file.version);
             });
    });
    if (m_narrow) m_narrow(offers);
    offers.resize(std::min(offers.size(), k_most_offers));
    return offers;
  }

  const Trial& m_trial;
  const PackageIndex& m_packages;
  Strings m_settled;
  Source m_source;
  OfferFilter m_narrow;
  size_t m_looks_left = 200;
};

}  // namespace

bool keeps_all_content(const PackageChange& change, const Trial& trial) {
  return !is_known_to_move_others(change, trial) &&
         Closure(trial, {}, Closure::Source::index).unmet_requirements({change}).empty();
}

bool is_known_to_move_others(const PackageChange& change, const Trial& trial) {
  const PastRelease* release = past_release_of(change.file);
  return release != nullptr && release->requirements != nullptr &&
         !Closure(trial, {}, Closure::Source::history_first).unmet_requirements({change}).empty();
}

std::optional<Changes> with_requirements(const PackageChange& change, const Trial& trial,
                                         const Strings& settled) {
  return with_requirements(Changes{change}, trial, settled, {});
}

std::optional<Changes> with_requirements(Changes changes, const Trial& trial, const Strings& settled,
                                         const OfferFilter& narrow) {
  const std::string name = changes.back().name;
  bool is_done = false;
  trial.available().attempt(name, [&] {
    is_done = Closure(trial, settled, Closure::Source::history_first, narrow).complete(changes) &&
              Closure(trial, settled, Closure::Source::index, narrow).complete(changes);
  });
  return is_done ? std::optional(std::move(changes)) : std::nullopt;
}

}  // namespace stackmend::solve
