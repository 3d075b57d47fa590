#pragma once

#include "diagnose/gpu/accelerator_users.h"

namespace stackmend {

// The driver, access to the GPUs, HSA_OVERRIDE_GFX_VERSION and the device code, for builds for ROCm.
void judge_rocm(const GpuContext& context, const std::vector<AcceleratorUser>& users, Report& report);

// Passes this GPU off as another, and no GPU beside it.
SetVariable override_for(const AmdGpus& amd, const AmdGpu& gpu, const AmdTarget& target);

}  // namespace stackmend
