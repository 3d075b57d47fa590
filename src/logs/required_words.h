#pragma once

#include "base/text.h"

namespace stackmend {

// Squeezed words, as WordSieve takes them, of which every match of the expression holds at least one.
// Of the possible sets, the one whose shortest word is longest. Empty if the expression has no such word.
Strings required_words(std::string_view expression);

}  // namespace stackmend
