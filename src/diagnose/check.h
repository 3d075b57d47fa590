#pragma once

#include "model/environment.h"
#include "model/machine.h"

namespace stackmend {

struct GpuFacts;

struct CheckOptions {
  Strings imports;                // only these, in this order; everything if empty
  const GpuFacts* gpu = nullptr;  // without them, the GPU is not judged
};

// Finds what is broken in the targets, root cause first, from their files alone.
Report check(const Machine& machine, const std::vector<Target>& targets, const CheckOptions& options);

}  // namespace stackmend
