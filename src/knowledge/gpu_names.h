#pragma once

#include <variant>

#include "knowledge/knowledge.h"
#include "model/gpu.h"

// GPUs by their PCI device ids, such as "1b06", and by the names that people and drivers give them.
namespace stackmend {

std::optional<NvidiaGpu> nvidia_gpu_with_id(const Knowledge& tables, std::string_view id);
std::optional<AmdGpu> amd_gpu_with_id(const Knowledge& tables, std::string_view id);
// Nothing for one that the frameworks' XPU builds do not support.
std::optional<IntelGpu> intel_gpu_with_id(const Knowledge& tables, std::string_view id);

// One GPU for each capability that goes by this name: "RTX 5090", "1080ti", "NVIDIA A100-SXM4-80GB".
std::vector<NvidiaGpu> nvidia_gpus_named(const Knowledge& tables, std::string_view name);

// With what follows from its target.
AmdGpu amd_gpu_of(const Knowledge& tables, std::string_view name, const AmdTarget& target);

// Whether it is sold only beside an Arm CPU, as a GH200 or a Jetson is.
bool comes_with_arm_cpu(const Knowledge& tables, const NvidiaGpu& gpu);

using AnyGpu = std::variant<NvidiaGpu, AmdGpu, IntelGpu>;

// What a user typed: a name, a compute capability or a target such as gfx1100. Throws InputError with the
// near names, unless the words tell that it is a GPU of AMD or Intel which the tables lack.
AnyGpu described_gpu(const Knowledge& tables, std::string_view description);

}  // namespace stackmend
