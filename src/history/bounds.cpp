#include "history/bounds.h"

#include "base/format.h"
#include "history/release_search.h"

namespace stackmend {
namespace {

using Outcome = ReleaseChoice::Outcome;

bool is_given_by(const PackageHistory& package, const PastRelease& release, const ApiNeed& need) {
  return gives(package, release, need) == Presence::present;
}

// If the installed release has the name, then the fault is another: a damaged or shadowed file, or a cycle.
bool is_refuted(const PackageHistory& package, const ApiNeed& need, const Installation& installed) {
  const auto found = installed.packages.find(package.name());
  if (found == installed.packages.end()) return false;
  const PastRelease* release = package.find_release(found->second.version);
  return release != nullptr && is_given_by(package, *release, need);
}

bool is_in_history(const PackageHistory* package, const ApiNeed& need, const Installation& installed) {
  return package != nullptr && !is_refuted(*package, need, installed) &&
         std::ranges::any_of(package->releases(),
                             [&](const PastRelease& each) { return is_given_by(*package, each, need); });
}

// Nearest first, and of two as near the older.
std::vector<Version> other_pythons(const Version& own) {
  constexpr long long k_oldest = 6, k_farthest = 8;
  std::vector<Version> pythons;
  for (long long step = 1; step <= k_farthest && own.part(0) == 3; ++step) {
    for (const long long minor : {own.part(1) - step, own.part(1) + step}) {
      if (minor >= k_oldest) pythons.push_back(*Version::parse(compose("3.{}", minor)));
    }
  }
  return pythons;
}

ReleaseChoice choose_python(const PackageHistory& python, const ApiNeed& need,
                            const Installation& installed) {
  const std::optional<Version>& own = installed.target.python;
  const PastRelease* used = own ? python.find_release(own->text()) : nullptr;
  if (used != nullptr && is_given_by(python, *used, need)) return {};
  const ApiChange change = find_change(python, need, own);
  const PastRelease* chosen = change.removed_in != nullptr ? change.last : change.added_in;
  // What every Python 3 has is missing for another reason, such as a build without it.
  const bool is_in_every_python_3 = change.removed_in == nullptr && chosen == &python.releases()[1];
  if (chosen == nullptr || (!own && is_in_every_python_3)) return {};
  return {.outcome = Outcome::no_wheel, .met = {need}, .python = chosen->version};
}

// Why the need cannot be met even alone.
ReleaseChoice explain_failure(const History& history, const PackageHistory& package, const ApiNeed& need,
                              const Installation& installed, std::string obstacle) {
  const auto installs_on = [&](const WheelTarget& target) {
    return std::ranges::any_of(package.releases(), [&](const PastRelease& each) {
      return is_given_by(package, each, need) && each.installs_on(target);
    });
  };
  if (installs_on(installed.target)) return {.outcome = Outcome::conflict, .obstacle = std::move(obstacle)};
  if (!installed.target.python) return {.outcome = Outcome::no_release};
  for (const Version& python : other_pythons(*installed.target.python)) {
    const Installation fresh{.target = {installed.target.platform, Version::parse(python.text() + ".99")}};
    if (!installs_on(fresh.target)) continue;
    if (auto bounds = ReleaseSearch(history, fresh).run({{package.name(), {need}}}, {}))
      return {Outcome::no_wheel, std::move(*bounds), {need}, python};
  }
  return {.outcome = Outcome::no_release};
}

// Grows a choice by one need at a time.
class Chooser {
 public:
  Chooser(const History& history, const Installation& installed)
      : m_history(history), m_installed(installed), m_search(history, installed) {}

  // Returns why not, if it cannot be met beside the earlier ones.
  std::optional<ReleaseChoice> add(const ApiNeed& need) {
    const PackageHistory* package = provider_of(m_history, need, m_installed);
    if (package == nullptr && need.kind == ApiNeed::Kind::version) return add_stated_bound(need);
    if (package != nullptr && package->name() == "python") return choose_python(*package, need, m_installed);
    if (!is_in_history(package, need, m_installed)) return ReleaseChoice();
    // Another release of its user has other needs.
    if (is_moved(need.user)) return ReleaseChoice();
    NeedsByPackage needs = m_needs;
    needs[package->name()].push_back(need);
    std::set<std::string> users = m_users;
    users.insert(need.user);
    if (!is_given_already(*package, need)) {
      std::optional<std::vector<VersionBound>> bounds = m_search.run(needs, users);
      if (!bounds && !m_choice.met.empty()) return ReleaseChoice{Outcome::conflict};
      if (!bounds) return explain_failure(m_history, *package, need, m_installed, m_search.obstacle());
      m_choice.bounds = std::move(*bounds);
    }
    m_needs = std::move(needs);
    m_users = std::move(users);
    m_choice.met.push_back(need);
    return std::nullopt;
  }

  ReleaseChoice take() {
    m_choice.outcome = Outcome::found;
    for (const auto& [key, specifier] : m_stated) {
      std::erase_if(m_choice.bounds,
                    [&name = key](const VersionBound& each) { return each.package == name; });
      m_choice.bounds.push_back({.package = key, .specifier = specifier});
    }
    std::ranges::stable_sort(m_choice.bounds, {}, &VersionBound::is_follower);
    return std::move(m_choice);
  }

 private:
  const VersionBound* bound_on(const std::string& key) const {
    const auto found = std::ranges::find(m_choice.bounds, key, &VersionBound::package);
    return found == m_choice.bounds.end() ? nullptr : &*found;
  }

  bool is_moved(const std::string& key) const { return bound_on(key) != nullptr || m_stated.contains(key); }

  bool is_given_already(const PackageHistory& package, const ApiNeed& need) const {
    const VersionBound* bound = bound_on(package.name());
    // A lower bound may have to rise.
    return bound != nullptr && !bound->is_follower && bound->specifier.starts_with('<') &&
           is_given_by(package, *bound->release, need);
  }

  // A package's own word needs no history.
  std::optional<ReleaseChoice> add_stated_bound(const ApiNeed& need) {
    const auto earlier = m_stated.find(need.provider);
    const std::string other = earlier == m_stated.end() ? "" : earlier->second;
    if (need.provider.empty() || is_moved(need.user) || !specifiers_overlap(other, need.specifier))
      return ReleaseChoice();
    m_stated[need.provider] = joint_specifier(other, need.specifier);
    m_users.insert(need.user);
    m_choice.met.push_back(need);
    return std::nullopt;
  }

  const History& m_history;
  const Installation& m_installed;
  ReleaseSearch m_search;
  NeedsByPackage m_needs;
  std::set<std::string> m_users;
  std::map<std::string, std::string> m_stated;
  ReleaseChoice m_choice;
};

}  // namespace

Strings ReleaseChoice::requirements() const {
  Strings lines;
  for (const VersionBound& bound : bounds) lines.push_back(bound.requirement());
  return lines;
}

ReleaseChoice choose_releases(const History& history, const std::vector<ApiNeed>& needs,
                              const Installation& installed) {
  if (needs.empty()) return {};
  Chooser chooser(history, installed);
  if (std::optional<ReleaseChoice> refusal = chooser.add(needs.front())) return std::move(*refusal);
  for (const ApiNeed& need : std::span(needs).subspan(1)) chooser.add(need);
  return chooser.take();
}

ReleaseChoice choose_upgrade(const History& history, const std::string& package, const std::string& date,
                             const std::string& kept, const Installation& installed) {
  constexpr size_t k_most_tries = 12;
  const PackageHistory* past = history.package(package);
  const auto old = installed.packages.find(package);
  if (past == nullptr || old == installed.packages.end()) return {};
  ReleaseSearch search(history, installed);
  size_t tries = 0;
  for (auto release = past->releases().rbegin(); release != past->releases().rend(); ++release) {
    if (release->version <= Version::parse(old->second.version) || tries == k_most_tries) break;
    if (release->date <= date || release->requirements == nullptr || !release->installs_on(installed.target))
      continue;
    ++tries;
    const ApiNeed need{
        .kind = ApiNeed::Kind::version, .provider = package, .specifier = "==" + release->version.text()};
    if (auto bounds = search.run({{past->name(), {need}}}, {kept}))
      return {Outcome::found, std::move(*bounds)};
  }
  return {};
}

}  // namespace stackmend
