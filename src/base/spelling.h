#pragma once

#include "base/text.h"

namespace stackmend {

// Insertions, deletions, substitutions and swaps of neighbours.
size_t edit_distance(std::string_view left, std::string_view right);

// The candidates that `name` could be a slip or a renaming of, nearest first.
Strings near_names(std::string_view name, const Strings& candidates, size_t most = 3);

}  // namespace stackmend
