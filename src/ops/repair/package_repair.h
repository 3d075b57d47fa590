#pragma once

#include "ops/repair/repair_proof.h"
#include "repair/site.h"

namespace stackmend {

// Plans a change of packages or environment variables, asks, and makes it. If its proof fails, tries others.
RepairOutcome repair_packages(const RepairTask& task, const RepairSite& site, Journal& journal);

}  // namespace stackmend
