#pragma once

#include "model/environment.h"
#include "model/gpu.h"
#include "model/machine.h"

namespace stackmend {

// Every toolkit and cuDNN, in this order: those that CUDA_HOME and its like name, the nvcc on PATH, the
// library search path, the environment's conda and pip packages, and the usual folders.
CudaInstalls find_cuda_installs(const Machine& machine, const PythonEnvironment* environment);

}  // namespace stackmend
