#pragma once

#include "diagnose/check.h"
#include "ops/command.h"

// What every command that runs `check` reads from its arguments. All throw InputError.
namespace stackmend {

// The modules that --import names.
Strings imports_of(const Arguments& arguments);

void require_python_for(const Strings& imports, const std::vector<Target>& targets);

// With the GPU's facts on their way: nvidia-smi may take seconds, which the simulation can use. The machine,
// the targets and the arguments must outlive the answer.
CheckOptions check_options_for(const Machine& machine, const std::vector<Target>& targets, Strings imports,
                               const Arguments& arguments);

// On the second core, which has nothing to do until the target has been found.
[[nodiscard]] std::future<void> read_tables_ahead();

}  // namespace stackmend
