#pragma once

#include <chrono>

#include "cli/command.h"
#include "diagnose/live_verdict.h"
#include "model/environment.h"
#include "model/machine.h"

namespace stackmend {

Option live_option();
Option time_limit_option();

// The modules that --import names. Throws InputError for a word that is none.
Strings imports_of(const Arguments& arguments);
std::chrono::seconds time_limit_of(const Arguments& arguments);

// `imports` in one process, or else each installed package and each module that an error lies in.
std::vector<LiveImport> plan_live_imports(const Report& report, const Machine& machine, const Target& target,
                                          const Strings& imports);
void run_live_imports(std::vector<LiveImport>& trials, const Machine& machine, const Target& target,
                      std::chrono::seconds time_limit);
// Fit to go into an import statement.
bool is_plain_module(std::string_view name);

// With --live: does the real imports, each in a child process under the live probe, marks the findings
// that they confirm or refute, and adds what only they show.
void confirm_live(Report& report, const Machine& machine, const std::vector<Target>& targets,
                  const Strings& imports, const Arguments& arguments);

}  // namespace stackmend
