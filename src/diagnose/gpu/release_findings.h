#pragma once

#include "diagnose/gpu/cuda_users.h"

namespace stackmend {

// Installed releases, Python's and opam's, that have a known defect.
void judge_releases(const GpuContext& context, Report& report);

}  // namespace stackmend
