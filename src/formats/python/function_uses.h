#pragma once

#include "base/text.h"

namespace stackmend::python {

struct FunctionUse {
  std::string name;  // dotted, with the file's imports undone
  uint32_t line = 0;
};

// The first use of each name that a file's functions read from these top-level modules. A function that may
// test for versions or catch the failure is left out, and so is a name that the file quotes or assigns.
std::vector<FunctionUse> unguarded_uses_in_functions(std::string_view source, const Strings& modules);

}  // namespace stackmend::python
