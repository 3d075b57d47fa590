#pragma once

#include "model/environment.h"
#include "model/machine.h"

namespace stackmend {

// Fills in sys.path as the `site` module would build it. Code in .pth files is read, never run.
void probe_search_path(const Machine& machine, PythonEnvironment& environment);

}  // namespace stackmend
