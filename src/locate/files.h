#pragma once

#include "model/machine.h"

// Searches for a file that a build or a program did not find. `named` are the directories that its command
// names, and `prefixes` those of the user's environments.
namespace stackmend {

struct Located {
  Strings found;
  Strings searched;         // the directories, in order
  bool is_complete = true;  // false if a tree was too large to read
};

// Every file of that name under the include directories.
Located locate_header(const Machine& machine, std::string_view name, Strings named, const Strings& prefixes);
// Every file whose name starts with `stem`, or is `name`.
Located locate_library(const Machine& machine, std::string_view name, std::string_view stem, Strings named,
                       const Strings& prefixes);
// Apart from PATH.
Located locate_program(const Machine& machine, std::string_view name, const Strings& prefixes);

}  // namespace stackmend
