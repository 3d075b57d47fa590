#pragma once

#include "knowledge/rows.h"
#include "model/gpu.h"

// What the tables say of the NVIDIA GPUs on which a release runs, for `check` and `plan`.
namespace stackmend {

// "needs compute capability 8.0 or newer"; nothing if the GPU is within the row's range.
std::optional<std::string> broken_capability_limit(const ReleaseTerms& row, ComputeCapability gpu);

// Where the rule doubts that `who` runs on one of the GPUs.
std::optional<Unknown> doubt_about(const PackageRuleRow& rule, const std::string& who, const GpuMachine& gpu);

}  // namespace stackmend
