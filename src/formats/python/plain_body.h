#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace stackmend::python {

struct BodyEnd {
  size_t offset = 0;
  uint32_t line_ends = 0;  // how many lie before it
};

// Where the next definition begins, after the body that starts at `start` of a function at this indentation.
// At least three bytes precede it. Three quarters of all source is such bodies, so this looks only at what
// can mislead it: dedented lines, triple quotes and markers. Nothing where a marker or any doubt calls for
// the tokeniser's exact reading.
std::optional<BodyEnd> end_of_plain_body(std::string_view source, size_t start, size_t indentation);

}  // namespace stackmend::python
