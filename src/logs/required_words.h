#pragma once

#include "base/text.h"

namespace stackmend {

// Squeezed words, as WordSieve takes them, of which every match of the pattern holds at least one.
// Of the possible sets, the one whose shortest word is longest. Empty if the pattern has no such word.
Strings required_words(std::string_view pattern);

}  // namespace stackmend
