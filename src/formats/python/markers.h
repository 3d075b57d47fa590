#pragma once

#include "formats/python/tokens.h"

namespace stackmend::python {

// Looks at what stands before the `(` or `[` at `bracket`.
void note_markers(std::string_view source, size_t bracket, Markers& markers);

// `line` starts with the word `global`.
void note_global_names(std::string_view line, Markers& markers);

}  // namespace stackmend::python
