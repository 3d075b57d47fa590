#pragma once

#include "base/text.h"

namespace stackmend {

// One word for a POSIX shell, whatever the text holds.
inline std::string in_single_quotes(std::string_view text) {
  return "'" + replace_all(text, "'", "'\\''") + "'";
}

}  // namespace stackmend
