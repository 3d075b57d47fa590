#pragma once

#include <map>

#include "base/os.h"
#include "model/action.h"

namespace stackmend {

enum class Shell { bash, zsh, fish, cmd, powershell };

// The shell that commands for a target on `os` are written for: STACKMEND_SHELL, else what the user's
// variables show, else that system's usual one.
Shell choose_shell(Os os, const std::map<std::string, std::string>& variables);

// One line, quoted so that every argument stays a single word of plain text.
std::string shell_line(const Strings& arguments, Shell shell = Shell::bash);

// The line that takes an action. For a target on Windows its paths get backslashes.
std::string action_line(const Action& action, Shell shell, Os os);

}  // namespace stackmend
