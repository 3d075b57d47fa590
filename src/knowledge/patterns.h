#pragma once

#include <algorithm>

#include "base/text.h"

namespace stackmend {

// For the lists of names with wildcards that the tables hold.
inline bool matches_any(const Strings& globs, std::string_view text) {
  return std::ranges::any_of(globs, [&](const std::string& glob) { return matches_glob(glob, text); });
}

}  // namespace stackmend
