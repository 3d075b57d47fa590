#pragma once

#include "logs/cleaner.h"

namespace stackmend {

// A log does not say whether a terminal or a tool broke its lines. These are the ways to read it, the
// likeliest first: as it is, joined in mid-word at a fixed width, and joined between words.
std::vector<std::vector<LogLine>> readings_of(std::vector<LogLine> lines);

}  // namespace stackmend
