#pragma once

#include "base/text.h"

namespace stackmend {

// Converts the lines that are not UTF-8, from the code page in which they read most like a language.
// A log often mixes both: Python writes UTF-8 while the compiler writes the console's code page.
std::string from_code_page(std::string text);

}  // namespace stackmend
