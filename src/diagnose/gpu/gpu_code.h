#pragma once

#include "diagnose/gpu/cuda_users.h"

namespace stackmend {

// Whether each GPU can run the code of each user and of NVIDIA's libraries under it. A user whose CUDA
// only its GPU code tells gets it from there.
void judge_gpu_code(const GpuContext& context, std::vector<CudaUser>& users, Report& report);

}  // namespace stackmend
