#pragma once

#include "model/environment.h"
#include "model/gpu.h"
#include "model/machine.h"

namespace stackmend {

// Every toolkit and cuDNN, in this order: that of CUDACXX, those that CUDA_HOME and its like name, the nvcc
// on PATH, the library search path, the environment's conda and pip packages, and the usual directories.
// The host compilers are left empty.
CudaInstalls locate_cuda(const Machine& machine, const PythonEnvironment* environment);

// Python's builds take CUDA_HOME before PATH; make and CMake take PATH first.
enum class BuildKind { python, other };

// The nvcc that a build most likely runs, or empty. For Python's builds it is the one that `check` judges.
std::string find_nvcc(const Machine& machine, const PythonEnvironment* environment, BuildKind build);

// Major and minor number.
std::optional<Version> cuda_version_at(const Machine& machine, const std::string& prefix);

}  // namespace stackmend
