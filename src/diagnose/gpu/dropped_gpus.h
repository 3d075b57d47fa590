#pragma once

#include "knowledge/cuda_releases.h"
#include "model/gpu.h"

namespace stackmend {

// The driver is of a branch that no longer serves the default GPU.
std::optional<Finding> driver_dropped_gpu(const CudaReleases& cuda, const GpuMachine& gpu);

}  // namespace stackmend
