#pragma once

#include <functional>

#include "diagnose/check.h"
#include "formats/wheel_tags.h"
#include "model/conda_source.h"
#include "model/install_rules.h"

namespace stackmend {

struct RepairSources {
  const ReleaseSource& releases;
  WheelTarget wheels;
  InstallRules rules;
  const CondaSource* conda = nullptr;  // without it, conda's packages stay as they are
  // Reads the same target from a machine that shows a change before it is made.
  std::function<Target(const Machine&)> probe;
  // Releases not to choose, as "name==version": ones that a real import has already refuted.
  Strings excluded;
  // Installed packages that no plan may change, by key, each with the reason.
  std::map<std::string, std::string> kept;
  // Told what is being looked at, such as "cupy-cuda110 7.8.0", and "" at the end. May be empty.
  std::function<void(const std::string&)> progress;
};

// The smallest change that mends the target's errors and causes no new one: fewest packages, then nearest
// versions, then least download. Every candidate is laid over the environment and diagnosed again; nothing
// is installed or run. A failing index does not throw: it ends up in RepairPlan::obstacles.
RepairPlan choose_repair(const Machine& machine, const Target& target, const CheckOptions& options,
                         const RepairSources& sources);

// Gives each change the options that a command needs to take it from the same place, and notes the lock file.
void route_changes(const InstallRules& rules, RepairPlan& plan);

// Makes it the finding's first remedy, in place of those that could only guess at the same packages.
void put_first(Finding& finding, Remedy remedy);

}  // namespace stackmend
