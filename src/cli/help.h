#pragma once

#include <span>

#include "cli/command.h"

namespace stackmend {

// What `stackmend --help` prints.
std::string overview_help(std::span<const Command> commands);

std::string command_help(const Command& command);

// The table from which scripts/reference makes the man page, the completions and docs/commands.md.
std::string help_json(std::span<const Command> commands);

}  // namespace stackmend
