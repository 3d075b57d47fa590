#pragma once

#include "base/text.h"

namespace stackmend {

// Runs the command that the words name, and returns the exit status.
int run_command_line(Strings words);

}  // namespace stackmend
