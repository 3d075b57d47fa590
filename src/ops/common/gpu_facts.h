#pragma once

#include "diagnose/check.h"
#include "ops/request.h"

namespace stackmend {

// The machine's GPUs and driver, or those that the options describe.
GpuMachine read_gpu(const Machine& machine, const Knowledge& tables, const GpuOptions& options);

// A snapshot's GPUs and driver, but for what the options say.
GpuMachine with_given_gpu(GpuMachine saved, const Knowledge& tables, const GpuOptions& options);

// Whether --gpu names one that tells the CPU too, as a GH200 does.
bool gives_gpu_with_arm_cpu(const Knowledge& tables, const GpuOptions& options);

GpuFacts gather_gpu_facts(const Machine& machine, const std::vector<Target>& targets,
                          const GpuOptions& options);

// For CheckOptions, which waits for its facts only when it needs them.
std::shared_future<GpuFacts> already_gathered(GpuFacts facts);

// Parses the embedded tables while the target is being found.
[[nodiscard]] std::future<void> read_tables_ahead();

}  // namespace stackmend
