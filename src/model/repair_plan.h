#pragma once

#include "model/finding.h"
#include "model/release.h"

namespace stackmend {

struct PackageChange {
  enum class Kind { add, replace, reinstall, remove };

  Kind kind = Kind::replace;
  Installer installer;
  std::string name;         // as that installer knows it
  std::string old_version;  // empty for `add`
  ReleaseFile file;         // what to download; empty for `remove`
  std::string reason;       // "the nearest release that has cupy.util"
  Strings options;          // what a command needs to take the package from the same place

  // "install cupy-cuda110 7.8.0 in place of 8.5.0"
  std::string summary() const;
};

struct RepairPlan {
  // All that changes, requirements included, so an installer must add nothing of its own. Removals first.
  std::vector<PackageChange> changes;
  std::vector<SetVariable> variables;

  // The diagnosis before the repair. Each error that the plan mends has its part of it as the first remedy.
  Report report;
  // The errors that are expected to go, and those that will be left, with their steps for the user.
  std::vector<Finding> mended;
  std::vector<Finding> remaining;
  // What hindered the search: an index that failed (`network`), a wheel that was refused (`corrupt-file`).
  // An error where a fault is left because of it, else a warning.
  std::vector<Finding> obstacles;
  // Releases that could not be judged, and why a fault has no repair.
  std::vector<Unknown> unknown;
  // Why packages were passed over that a smaller repair would have changed.
  Strings left_alone;
  std::string lock_file;  // that the next sync would revert the changes by

  bool is_empty() const { return changes.empty() && variables.empty(); }
  // The same changes with exact versions, as a user would make them by hand.
  std::vector<Action> actions() const;
};

// "12.3 MB"
std::string size_in_words(uint64_t bytes);
// "unset PYTHONHOME"
std::string describe_variable(const SetVariable& change);

}  // namespace stackmend
