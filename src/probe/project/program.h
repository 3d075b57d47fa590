#pragma once

#include "model/machine.h"
#include "model/program.h"

namespace stackmend {

// Whether a target is a source directory, a script, a notebook or a file of requirements, and no environment.
bool names_program(const Machine& machine, const std::string& name);

// Its files, entry points and declarations. Needs no environment. Throws InputError.
Program probe_program(const Machine& machine, const std::string& name);

// The prefix of the environment that lies in the project's directory; empty if there is none.
std::string own_environment(const Machine& machine, const Program& program);

}  // namespace stackmend
