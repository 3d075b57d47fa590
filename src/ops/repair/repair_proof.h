#pragma once

#include "diagnose/check.h"
#include "diagnose/repair_verdict.h"
#include "model/repair_plan.h"
#include "ops/command.h"

namespace stackmend {

// What `fix` was asked to repair.
struct RepairTask {
  const Arguments& arguments;
  const Machine& machine;
  const Target& target;
  const CheckOptions& options;
};

// The real imports that a plan bears on: those that its findings break, the changed packages, and some of
// the packages that require them. With --import, only those. They have been run on the target as it is.
Examination examine_before(const RepairTask& task, const RepairPlan& plan);
// Reads the target afresh, under these variables, and runs the same imports.
Examination examine_after(const RepairTask& task, const Examination& before,
                          std::map<std::string, std::string> variables);

}  // namespace stackmend
