#pragma once

#include "diagnose/gpu/accelerator_users.h"

namespace stackmend {

// The GPU, access to it, and the chain of libraries down to its driver, for builds for XPU. Their code is
// SPIR-V, which the driver compiles for any GPU.
void judge_xpu(const GpuContext& context, const std::vector<AcceleratorUser>& users, Report& report);

}  // namespace stackmend
