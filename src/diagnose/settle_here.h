#pragma once

#include <future>

#include "diagnose/gpu/gpu_context.h"
#include "model/log_finding.h"

namespace stackmend {

// For a log that this machine has just written, after settle_log. Answers from the machine why no NVIDIA GPU
// is seen, and takes away the advice to run a check that has already been made.
void settle_here(LogDiagnosis& diagnosis, const Machine& machine, const std::shared_future<GpuFacts>& gpu);

}  // namespace stackmend
