#pragma once

#include "model/gpu.h"
#include "model/machine.h"

namespace stackmend {

// The compiler that nvcc's variables name, a gcc beside nvcc, Xcode's clang, or the gcc on PATH; on Windows
// the cl on PATH, or else the newest one. Its version comes from file names where they tell it, so that this
// works under --root too.
std::optional<NvccHost> find_nvcc_host(const Machine& machine, const CudaToolkit& toolkit);

// g++-12 and its like, or Visual Studio's toolsets; the newest first.
std::vector<NvccHost> find_versioned_hosts(const Machine& machine);

}  // namespace stackmend
