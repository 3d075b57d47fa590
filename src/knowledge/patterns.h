#pragma once

#include <algorithm>

#include "base/text.h"

namespace stackmend {

// For the lists of names with wildcards that the tables hold.
inline bool matches_any(const Strings& globs, std::string_view text) {
  return std::ranges::any_of(globs, [&](const std::string& glob) { return matches_glob(glob, text); });
}

// The first row with a pattern in its `libraries` that matches; null if there is none.
template <typename Row>
const Row* row_for_library(const std::vector<Row>& rows, std::string_view name) {
  const auto found =
      std::ranges::find_if(rows, [&](const Row& row) { return matches_any(row.libraries, name); });
  return found == rows.end() ? nullptr : &*found;
}

}  // namespace stackmend
