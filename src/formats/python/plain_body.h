#pragma once

#include "formats/python/plain_line.h"

namespace stackmend::python {

struct PlainStretch {
  SourcePlace end;              // the next definition's line; with a doubt, a statement before that
  std::optional<size_t> doubt;  // the tokeniser's exact reading must go past here
};

// Passes as much as it can of the body of a function at this indentation, from `start`, which is its colon's
// end or a statement. Three quarters of all source is such bodies, so this
// looks only at what can mislead it: dedented lines, triple quotes and markers.
PlainStretch pass_plain_body(std::string_view source, size_t start, size_t indentation);

}  // namespace stackmend::python
