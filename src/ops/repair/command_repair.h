#pragma once

#include "ops/repair/repair_proof.h"
#include "repair/site.h"

namespace stackmend {

struct CommandGoal {
  Strings command;
  // A plan that this run of `fix` has committed already. It is built on, and stays if the command never
  // passes.
  RepairPlan earlier;
  // Asked once the command passes. Its answer has the repair rolled back.
  std::function<std::optional<std::string>()> objection;
};

// Asks, and then runs the command and changes the task's environment in turn until the command passes. All
// that it changes is one entry of the journal.
RepairOutcome repair_for_command(const RepairTask& task, const RepairSite& site, Journal& journal,
                                 const CommandGoal& goal);

// The interpreter that the command would start, where that is plainly an environment's.
std::optional<std::string> python_of_command(const Machine& machine, const Strings& command);

}  // namespace stackmend
