#pragma once

#include "ops/plan.h"
#include "probe/rules/requirement_set.h"
#include "solve/package_request.h"

namespace stackmend {

struct RequestedPackages {
  std::vector<PackageRequest> packages;
  std::vector<RequirementSet> files;
  Strings advice;
  std::vector<Unknown> unknown;
};

// The named packages and the lines of each file. What the installer needs of a file goes to the machine's
// options.
RequestedPackages read_requested_packages(const PlanRequest& request, const Knowledge& tables,
                                          PlanMachine& machine);

}  // namespace stackmend
