#pragma once

#include <set>

#include "history/bounds.h"

// No other layer includes it.
namespace stackmend {

// The needs that each package has to give, by its normalised name.
using NeedsByPackage = std::map<std::string, std::vector<ApiNeed>>;

// Finds releases that give the needs and leave no requirement broken that is met now. It settles one broken
// requirement at a time with the nearest release that fits, and goes back where that leads nowhere.
class ReleaseSearch {
 public:
  ReleaseSearch(const History& history, const Installation& installed)
      : m_history(history), m_installed(installed) {}

  // The packages of `fixed` stay as they are. Nothing if there is no way.
  std::optional<std::vector<VersionBound>> run(const NeedsByPackage& needs, std::set<std::string> fixed);
  // The first thing that stood in the last run's way.
  const std::string& obstacle() const { return m_obstacle; }

 private:
  struct Move {
    const PastRelease* release{};
    std::string reason;  // empty where a need asks for it
  };
  // A package that has to move next.
  struct Breach {
    std::string package;
    std::string reason;
  };

  const Installation::Package* find_installed(const std::string& key) const;
  std::optional<Version> installed_version(const std::string& key) const;
  bool must_stay(const std::string& key) const;
  const std::vector<Requirement>& requirements_of(const std::string& key, const PastRelease& release);
  const std::vector<const PastRelease*>& candidates_of(const std::string& key);
  bool gives_needs(const std::string& key, const PastRelease& release) const;

  void add_unmet_requirements(const std::string& key, const PastRelease& release, std::vector<Breach>& found);
  void add_broken_dependents(const std::string& key, const PastRelease& release, std::vector<Breach>& found);
  std::vector<Breach> breaches();
  bool settle();
  bool try_releases(const Breach& breach, bool may_move_others);

  std::string specifier_for(const std::string& key, const PastRelease& chosen);
  std::string lower_bound(const PackageHistory& package, const PastRelease& chosen) const;
  std::vector<VersionBound> bounds();

  const History& m_history;
  const Installation& m_installed;
  std::map<const PastRelease*, std::vector<Requirement>> m_requirements;

  NeedsByPackage m_needs;
  std::set<std::string> m_fixed;
  std::map<std::string, std::vector<const PastRelease*>> m_candidates;
  std::map<std::string, Move> m_moves;
  std::string m_obstacle;
  size_t m_tries_left = 0;
};

}  // namespace stackmend
