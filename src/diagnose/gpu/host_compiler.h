#pragma once

#include "diagnose/gpu/gpu_scene.h"

namespace stackmend {

// Whether the nvcc that a build would use takes the C++ compiler that it would call.
void judge_host_compiler(const GpuScene& scene, Report& report);

}  // namespace stackmend
