#pragma once

#include "host/this_process.h"
#include "model/environment.h"
#include "model/machine.h"
#include "ops/command.h"

namespace stackmend {

// Ends a terminal view with the `fix` command, where that may mend an error. `operands` name the target.
void point_to_fix(const Report& report, const Machine& machine, const Target& target, const Strings& operands,
                  const Arguments& arguments, Stream stream = Stream::output);

// The same for `run --fix`, where the first error is of a kind that a build's surroundings cause.
void point_to_run_fix(const Report& report, const Strings& command, Stream stream);

}  // namespace stackmend
