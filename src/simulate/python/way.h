#pragma once

#include "base/text.h"

namespace stackmend::python {

struct Place {
  std::string path;
  size_t line = 0;
  std::string function;   // empty in a module's body
  bool is_local = false;  // in the user's project
};

// From the line of an entry point, through each import and call, to a line at fault.
using Way = std::vector<Place>;

}  // namespace stackmend::python
