#pragma once

#include "model/environment.h"
#include "model/machine.h"
#include "model/repair_plan.h"

namespace stackmend {

// The part of the disk that a repair may change, and that holds its journal.
struct RepairSite {
  std::string directory;  // with links resolved; for a lone binary, the one that holds it
  Strings scope;          // where installers write; anywhere in it if empty
};

// Those under the interpreter's own prefix, with links resolved.
Strings own_site_directories(const FileView& files, const PythonEnvironment& environment);

RepairSite site_of(const Machine& machine, const Target& target);

// Why stackmend leaves this target alone, whatever is wrong with it.
std::optional<std::string> reason_to_refuse(const Machine& machine, const Target& target,
                                            const RepairSite& site);
// The same for one plan.
std::optional<std::string> reason_to_refuse(const Machine& machine, const Target& target,
                                            const RepairSite& site, const RepairPlan& plan);

// The installed package that a change replaces or removes, if any.
const Package* package_changed_by(const PythonEnvironment& environment, const PackageChange& change);

}  // namespace stackmend
