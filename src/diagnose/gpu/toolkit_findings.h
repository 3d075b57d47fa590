#pragma once

#include "diagnose/gpu/cuda_users.h"

namespace stackmend {

// Which toolkit each user loads, what it would not find, and parts of several toolkits in one process.
void judge_toolkits(const GpuScene& scene, const std::vector<CudaUser>& users, Report& report);

}  // namespace stackmend
