#pragma once

#include "diagnose/cause.h"
#include "model/machine.h"

namespace stackmend {

// The existing path that a dead one is a slip of; empty if there is none.
std::string likely_spelling(const Machine& machine, const std::string& path);

// Dead and misspelt entries of path variables, in this process and in the shell's start-up files.
Causes check_path_variables(const Machine& machine, Report& report);

}  // namespace stackmend
