#pragma once

#include "cli/command.h"
#include "model/environment.h"
#include "model/machine.h"

namespace stackmend {

Option live_option();
Option time_limit_option();

// With --live: does the real imports, each in a child process under the live probe, marks the findings
// that they confirm or refute, and adds what only they show.
void confirm_live(Report& report, const Machine& machine, const std::vector<Target>& targets,
                  const Strings& imports, const Arguments& arguments);

}  // namespace stackmend
