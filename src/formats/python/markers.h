#pragma once

#include <array>

#include "formats/python/tokens.h"

namespace stackmend::python {

constexpr size_t hash_of_ending(const char* end) { return (end[-3] * 961 + end[-2] * 31 + end[-1]) & 4095; }

// The last three letters of whatever can stand before a marker's bracket.
inline constexpr std::array k_marker_endings = {"les", "als", "ags", "ath", "ate", "ary", "h__", "l__",
                                                "rt_", "DLL", "lib", "dir", "pen", "ron", "end", "ttr",
                                                "ert", "ult", "get", "ory", "ryA", "ryW", "ExA", "ExW"};

inline constexpr std::array<bool, 4096> k_is_marker_ending = [] {
  std::array<bool, 4096> table{};
  for (const char* ending : k_marker_endings) table[hash_of_ending(ending + 3)] = true;
  return table;
}();

// Every call and subscript of every file comes by, and this turns most of them away.
inline bool may_be_marker(std::string_view source, size_t bracket) {
  return bracket >= 4 && k_is_marker_ending[hash_of_ending(source.data() + bracket)];
}

// Looks at what stands before a `(` or `[` that may be a marker's.
void note_marker(std::string_view source, size_t bracket, Markers& markers);
// Whether note_marker would note anything.
bool is_marker(std::string_view source, size_t bracket);

// `line` starts with the word `global`.
void note_global_names(std::string_view line, Markers& markers);

}  // namespace stackmend::python
