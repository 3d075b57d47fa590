#pragma once

#include "diagnose/gpu/cuda_users.h"

namespace stackmend {

// Each copy's header against its links and its library, and the copy that is loaded against its user.
void judge_cudnn(const GpuContext& context, const std::vector<CudaUser>& users, Report& report);

}  // namespace stackmend
