#pragma once

#include "model/environment.h"
#include "model/machine.h"

namespace stackmend {

// Finds out what a path or a command's name stands for, and reads its facts.
// Throws InputError, saying what was looked for, if it is nothing that can be checked.
Target probe_target(const Machine& machine, const std::string& name);

// The first of the Python that ran `-m stackmend`, VIRTUAL_ENV, CONDA_PREFIX, ./.venv and the Python on PATH,
// but never the tool environment that pipx or uvx made for `own_executable`.
Target probe_default_target(const Machine& machine, const std::string& own_executable);

// uvx puts its tool environment first on PATH, where `python` would no longer mean the user's.
void drop_own_tool_environment(Machine& machine, const std::string& own_executable);

}  // namespace stackmend
