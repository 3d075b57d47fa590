#pragma once

#include "diagnose/gpu/gpu_context.h"

namespace stackmend {

// Whether the nvcc that a build would use takes the C++ compiler that it would call.
void judge_host_compiler(const GpuContext& context, Report& report);

}  // namespace stackmend
