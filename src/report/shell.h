#pragma once

#include "base/text.h"

namespace stackmend {

// One line for a POSIX shell, quoted so that every argument stays a single word of plain text.
std::string shell_line(const Strings& arguments);

}  // namespace stackmend
