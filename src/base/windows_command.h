#pragma once

#include <optional>

#include "base/text.h"

// On Windows a program gets one line, which it splits itself.
namespace stackmend {

// Quoted by the rules of the C runtime ("Parsing C command-line arguments").
std::string windows_command_line(const Strings& arguments);

// The line for cmd.exe that runs a batch file, in which no argument acts as a command or a variable. Nothing
// if one holds a line break, which cannot be passed.
std::optional<std::string> batch_command_line(const Strings& arguments);

}  // namespace stackmend
