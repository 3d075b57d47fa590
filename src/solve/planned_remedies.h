#pragma once

#include "diagnose/advisor.h"
#include "knowledge/knowledge.h"
#include "model/environment.h"
#include "model/plan.h"

namespace stackmend {

// Whether another build of the finding's subject could mend it.
bool calls_for_a_plan(const Knowledge& tables, const Finding& finding);

// Puts the commands for a build that fits, or the nearest thing that would work, before the other remedies.
void add_planned_remedies(const Knowledge& tables, const PlanMachine& machine, Finding& finding);

// Files do not tell which release of a dependency will do. Where the tables know the range that its user is
// written for, that takes the place of a search.
void narrow_drift_remedy(const Knowledge& tables, const Advisor& advisor, Finding& finding);

}  // namespace stackmend
