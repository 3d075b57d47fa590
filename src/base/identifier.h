#pragma once

#include "base/text.h"

namespace stackmend {

// In ASCII, as every shell takes a variable's name.
inline bool is_identifier(std::string_view name) {
  return !name.empty() && !is_digit(name[0]) && std::all_of(name.begin(), name.end(), is_word_character);
}

// Identifiers joined by dots, with any letters beyond ASCII. It cannot end the import statement that it goes
// into.
inline bool is_module_name(std::string_view name) {
  const std::vector<std::string_view> parts = split(name, '.');
  return std::all_of(parts.begin(), parts.end(), [](std::string_view part) {
    return !part.empty() && !is_digit(part[0]) && std::all_of(part.begin(), part.end(), [](char c) {
      return is_word_character(c) || (c & 0x80) != 0;
    });
  });
}

}  // namespace stackmend
