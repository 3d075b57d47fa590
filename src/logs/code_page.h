#pragma once

#include "base/text.h"

namespace stackmend {

// Converts the lines that are not UTF-8, from the code page in which they read most like a language.
// A log often mixes both: Python writes UTF-8 while the compiler writes the console's code page.
//
// The usual libraries do not serve here. In a static program glibc's iconv loads libc.so.6 by
// LD_LIBRARY_PATH, and crashes on a truncated one. uchardet knows no CP850, and takes the few Chinese words
// of a compiler's log for a Latin code page.
std::string from_code_page(std::string text);

}  // namespace stackmend
