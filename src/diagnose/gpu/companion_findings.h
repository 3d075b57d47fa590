#pragma once

#include "diagnose/cause.h"
#include "diagnose/gpu/cuda_users.h"

namespace stackmend {

// What a package that is built for torch demands of it and of the GPU, where neither its metadata nor the
// loader shows that. `causes` has what those have shown, and `report` the other findings about the GPU.
void judge_companions(const GpuContext& context, const std::vector<CudaUser>& users, Causes& causes,
                      Report& report);

}  // namespace stackmend
