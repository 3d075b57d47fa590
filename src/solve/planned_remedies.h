#pragma once

#include "knowledge/knowledge.h"
#include "model/environment.h"
#include "model/plan.h"

namespace stackmend {

// Whether another build of the finding's subject could mend it.
bool calls_for_a_plan(const Knowledge& tables, const Finding& finding);

// Puts the commands for a build that fits, or the nearest thing that would work, before the other remedies.
void add_planned_remedies(const Knowledge& tables, const PlanMachine& machine, Finding& finding);

// Files tell only in which direction a dependency has drifted. Where the tables know the range that its user
// is written for, the first remedy gets that range.
void narrow_drift_remedy(const Knowledge& tables, const std::vector<Package>& installed, Finding& finding);

}  // namespace stackmend
