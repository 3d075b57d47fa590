#pragma once

#include "model/repair_outcome.h"
#include "ops/repair/repair_steps.h"

namespace stackmend {

// Downloads, journals, applies and proves the outcome's plan, and takes it back unless it is proven.
// Returns whether it was the chosen releases that failed, so that others are worth a try.
bool attempt_repair(const RepairTask& task, const RepairSite& site, const RepairSteps& steps,
                    const Journal& journal, RepairOutcome& outcome);

}  // namespace stackmend
