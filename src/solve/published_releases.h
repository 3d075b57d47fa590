#pragma once

#include "model/plan.h"
#include "model/release.h"
#include "solve/package_request.h"

// What an index or a directory of wheels adds to a plan.
namespace stackmend {

// Fills in the machine's `available`. An index that fails is noted as unknown, and limits nothing.
void list_available(const ReleaseSource& releases, const InstallRules& rules,
                    const std::vector<PackageRequest>& requests, PlanMachine& machine);

// For each request that the tables lack, adds the newest release that fits the machine and the rest of the
// plan. Turns the plan into a refusal where none does.
void judge_unlisted_requests(const ReleaseSource& releases, const InstallRules& rules,
                             const std::vector<PackageRequest>& requests, const PlanMachine& machine,
                             Plan& plan);

}  // namespace stackmend
