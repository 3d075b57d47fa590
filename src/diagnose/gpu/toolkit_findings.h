#pragma once

#include "diagnose/gpu/cuda_users.h"

namespace stackmend {

// Which toolkit each user loads, what it would not find, and parts of several toolkits in one process.
void judge_toolkits(const GpuContext& context, const std::vector<CudaUser>& users, Report& report);

// For GPU code that no file shows: it is, or will be, made by the toolkit's nvcc, which may lack the GPU.
void judge_compiler_for_gpu(const GpuContext& context, bool is_used, Report& report);

}  // namespace stackmend
