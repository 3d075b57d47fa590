#pragma once

#include "ops/repair/repair_proof.h"
#include "probe/index/index_client.h"
#include "repair/repair_steps.h"

namespace stackmend {

enum class AttemptEnd {
  settled,  // whether it worked or not
  refuted,  // the chosen versions failed their proof and are reverted, so others are worth a try
};

// Downloads, journals, applies and proves the outcome's plan, and reverts it unless it is proven.
AttemptEnd attempt_repair(const RepairTask& task, const RepairSite& site, const RepairSteps& steps,
                          const IndexClient& releases, const Journal& journal, RepairOutcome& outcome);

}  // namespace stackmend
