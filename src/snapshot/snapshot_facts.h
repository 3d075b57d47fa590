#pragma once

#include <set>

#include "model/environment.h"
#include "model/machine.h"
#include "model/snapshot.h"

namespace stackmend {

// The variables that a snapshot may hold.
Strings saved_variable_names();

// Not yet masked. The environment's own directory is spelt $ENV, so that two copies of one are equal.
Snapshot::Facts gather_snapshot_facts(const Machine& machine, const Target& target,
                                      const PlanMachine& described, const CudaInstalls& installs,
                                      const std::set<std::string>& mapped_files);

}  // namespace stackmend
