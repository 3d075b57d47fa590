#pragma once

#include "diagnose/gpu/cuda_users.h"

namespace stackmend {

// Whether there is a driver, whether its parts agree, and whether it is new enough for each user.
void judge_driver(const GpuContext& context, const std::vector<CudaUser>& users, Report& report);

}  // namespace stackmend
