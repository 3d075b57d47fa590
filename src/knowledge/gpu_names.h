#pragma once

#include "knowledge/knowledge.h"
#include "model/gpu.h"

namespace stackmend {

// By the PCI device id of an NVIDIA GPU, as "1b06".
std::optional<NvidiaGpu> nvidia_gpu_with_id(const Knowledge& tables, std::string_view id);

// One GPU for each capability that goes by this name: "RTX 5090", "1080ti", "NVIDIA A100-SXM4-80GB".
std::vector<NvidiaGpu> nvidia_gpus_named(const Knowledge& tables, std::string_view name);

// What a user typed: a name or a capability. Throws InputError with the near names.
NvidiaGpu described_nvidia_gpu(const Knowledge& tables, std::string_view description);

}  // namespace stackmend
