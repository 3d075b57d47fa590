#pragma once

#include "diagnose/repair_verdict.h"
#include "model/repair_plan.h"
#include "ops/common/diagnosis.h"
#include "ops/fix.h"
#include "ops/repair/repair_dialogue.h"

namespace stackmend {

// What `fix` was asked to repair.
struct RepairTask {
  const FixRequest& request;
  const RepairDialogue& dialogue;
  const Diagnoser& diagnoser;  // of the target as it was before the repair
  const Machine& machine = diagnoser.machine();
  const Target& target = diagnoser.targets().front();
};

// The real imports that a plan bears on: those that its findings break, the changed packages, and some of
// the packages that require them. Where imports were asked for, only those. They have been run on the target
// as it is.
Examination examine_before(const RepairTask& task, const RepairPlan& plan);
// Reads the target afresh, under these variables, and runs the same imports.
Examination examine_after(const RepairTask& task, const Examination& before,
                          std::map<std::string, std::string> variables);

}  // namespace stackmend
