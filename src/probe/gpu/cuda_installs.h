#pragma once

#include "model/environment.h"
#include "model/gpu.h"
#include "model/machine.h"

namespace stackmend {

// What locate_cuda finds, with the host compilers of its nvcc. One may be run to learn its version.
CudaInstalls find_cuda_installs(const Machine& machine, const PythonEnvironment* environment);

}  // namespace stackmend
