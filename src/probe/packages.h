#pragma once

#include "base/file_view.h"
#include "model/environment.h"

namespace stackmend {

// Reads the metadata of everything on the environment's search path, and conda's records.
void probe_packages(const FileView& files, PythonEnvironment& environment);

}  // namespace stackmend
