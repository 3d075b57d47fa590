#pragma once

#include "ops/command.h"
#include "probe/rules/requirement_set.h"
#include "solve/package_request.h"

namespace stackmend {

struct PlanRequest {
  std::vector<PackageRequest> wishes;
  std::vector<RequirementSet> files;
  Strings advice;
  std::vector<Unknown> unknown;
};

// The operands and the lines of each -r file. What the installer needs of a file goes to the machine's
// options.
PlanRequest read_plan_request(const Arguments& arguments, const Knowledge& tables, PlanMachine& machine);

}  // namespace stackmend
