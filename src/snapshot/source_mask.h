#pragma once

#include "base/text.h"

namespace stackmend {

// Leaves of a line of Python its names and punctuation, without its strings, long numbers and comment. A
// string stays if it is one of the words of `published`, which is what the finding says anyway.
std::string mask_source_line(std::string_view line, std::string_view published);

}  // namespace stackmend
