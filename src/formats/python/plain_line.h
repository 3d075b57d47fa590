#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace stackmend::python {

struct SourcePlace {
  size_t offset = 0;
  uint32_t line_ends = 0;  // how many were passed on the way there
};

// Just past the first line end outside brackets. Nothing where a comment, a backslash, a marker, both kinds
// of quote or the nearness of the file's ends call for the tokeniser's exact reading.
std::optional<SourcePlace> end_of_plain_line(std::string_view source, size_t start);

}  // namespace stackmend::python
