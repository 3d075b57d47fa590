#pragma once

#include <chrono>

#include "diagnose/live_verdict.h"
#include "model/environment.h"
#include "model/machine.h"
#include "ops/command.h"

namespace stackmend {

Option live_option();
Option time_limit_option();

// Throws InputError for a value that is no number of seconds.
std::chrono::seconds time_limit_of(const Arguments& arguments);

// `imports` in one process, or else each installed package and each module that an error lies in.
std::vector<LiveImport> plan_live_imports(const Report& report, const Machine& machine, const Target& target,
                                          const Strings& imports);
void run_live_imports(std::vector<LiveImport>& trials, const Machine& machine, const Target& target,
                      std::chrono::seconds time_limit);

// With --live: does the real imports, each in a child process under the live probe, marks the findings
// that they confirm or refute, and adds what only they show.
void confirm_live(Report& report, const Machine& machine, const std::vector<Target>& targets,
                  const Strings& imports, const Arguments& arguments);

}  // namespace stackmend
