#pragma once

#include "model/environment.h"
#include "model/machine.h"
#include "model/repair_plan.h"

namespace stackmend {

// Has opam build again each package of the switch that owns a damaged or foreign file in `report`.
RepairPlan choose_opam_repair(const Machine& machine, const Target& target, Report report);

}  // namespace stackmend
