#pragma once

#include "diagnose/gpu/cuda_users.h"

namespace stackmend {

// A framework's build for the CPU, beside a GPU that today's builds still support.
void judge_cpu_builds(const GpuContext& context, const std::vector<CudaUser>& users, Report& report);

// Installed releases, Python's and opam's, that have a known defect.
void judge_releases(const GpuContext& context, Report& report);

}  // namespace stackmend
