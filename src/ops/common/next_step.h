#pragma once

#include "model/environment.h"
#include "model/finding.h"
#include "model/machine.h"
#include "ops/request.h"

namespace stackmend {

// `fix`, where that may mend one of the target's errors.
NextStep next_step_for_environment(const Report& report, const Machine& machine, const Target& target);

// Retries, where the first error is of a kind that a build's variables and options cause.
NextStep next_step_for_command(const Report& report);

}  // namespace stackmend
