#pragma once

#include "diagnose/gpu/accelerator_users.h"

namespace stackmend {

// What is built for each kind of GPU.
struct GpuUsers {
  std::vector<CudaUser> cuda;
  std::vector<AcceleratorUser> rocm;
  std::vector<AcceleratorUser> xpu;
};

// A framework's build for the CPU or for another maker's GPU, beside a GPU that today's builds support.
void judge_unused_gpu(const GpuContext& context, const GpuUsers& users, Report& report);

}  // namespace stackmend
