#pragma once

#include "base/text.h"

namespace stackmend {

// The words that may stay in a compiler's command; see data/masking.toml.
struct CompilerWords {
  Strings plain_options;
  Strings patterns;
};

// Leaves of a command, such as CC's, the programs and the options that say how to build.
std::string mask_compiler_command(std::string_view command, const CompilerWords& safe);

// Leaves of a list of indexes the hosts and the directories.
std::string mask_index_list(std::string_view list);

}  // namespace stackmend
