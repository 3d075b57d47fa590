#pragma once

#include "ops/repair/repair_proof.h"
#include "repair/site.h"

namespace stackmend {

// Takes over where a repair from the files alone has left off: if a real import fails, it becomes the command
// of the loop. Returns `so_far`, with what was learned, unless that ends better.
RepairOutcome repair_failing_imports(const RepairTask& task, const RepairSite& site, Journal& journal,
                                     RepairOutcome so_far);

}  // namespace stackmend
