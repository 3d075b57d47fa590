#pragma once

#include "cli/command.h"
#include "model/environment.h"
#include "model/machine.h"

namespace stackmend {

// Ends the terminal view of `check` with the `fix` command, where that may mend an error.
void point_to_fix(const Report& report, const Machine& machine, const Target& target,
                  const Arguments& arguments);

}  // namespace stackmend
