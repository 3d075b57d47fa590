#pragma once

#include <algorithm>
#include <array>

#include "formats/python/tokens.h"

namespace stackmend::python {

constexpr size_t hash_of_ending(const char* end) { return (end[-3] * 961 + end[-2] * 31 + end[-1]) & 4095; }

// The last three to eight letters of whatever can stand before a marker's bracket. A sieve for one group
// passes any mixture of its endings, so each group has like ones.
inline constexpr std::array<std::string_view, 8> k_marker_endings = {
    "h.append _.append h.extend _.extend",
    "h.insert _.insert _convert s.update ).update",
    "ules.get tdefault",
    "setattr globals",
    "environ modules .dlopen __all__",
    "sys.path eta_path __path__ penflags convert_ amic_lib dsitedir",
    "DLL",
    "Library library irectory ectoryA ectoryW ibraryA ibraryW raryExA raryExW"};

// With the number of its group.
template <typename Visit>
constexpr void for_each_marker_ending(const Visit& visit) {
  for (size_t group = 0; group < k_marker_endings.size(); ++group) {
    for (std::string_view rest = k_marker_endings[group]; !rest.empty();) {
      const std::string_view ending = rest.substr(0, rest.find(' '));
      visit(ending, group);
      rest.remove_prefix(std::min(ending.size() + 1, rest.size()));
    }
  }
}

inline constexpr std::array<bool, 4096> k_is_marker_ending = [] {
  std::array<bool, 4096> table{};
  for_each_marker_ending(
      [&](std::string_view ending, size_t) { table[hash_of_ending(ending.data() + ending.size())] = true; });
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
