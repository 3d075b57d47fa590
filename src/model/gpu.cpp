#include "model/gpu.h"

#include "base/format.h"

namespace stackmend {

std::string NvidiaGpu::label() const {
  if (!capability) return name;
  const std::string number = "compute capability " + capability->text();
  return name.empty() ? "a GPU of " + number : compose("{} ({})", name, number);
}

std::string AmdGpu::label() const {
  if (!target) return name;
  return compose("{} ({})", name.empty() ? "an AMD GPU" : name, target->processor);
}

std::optional<std::string> AmdGpus::override_variable_for(const AmdGpu& gpu) const {
  for (const std::string& name : {compose("{}_{}", k_override, gpu.node), std::string(k_override)}) {
    if (overrides.contains(name)) return name;
  }
  return std::nullopt;
}

const AmdGpu* AmdGpus::main_gpu() const {
  const auto found = std::ranges::find(visible, false, &AmdGpu::is_incidental);
  return found == visible.end() ? nullptr : &*found;
}

const IntelGpu* GpuMachine::main_intel_gpu() const {
  const auto found =
      std::ranges::find_if(intel, [](const IntelGpu& gpu) { return gpu.is_supported && !gpu.is_incidental; });
  return found == intel.end() ? nullptr : &*found;
}

std::optional<Accelerator> GpuMachine::main_accelerator() const {
  if (!nvidia.empty()) return Accelerator::cuda;
  // Who hides NVIDIA's GPU asks for the CPU.
  if (!hidden_nvidia.empty()) return std::nullopt;
  if (amd.main_gpu() != nullptr) return Accelerator::rocm;
  if (main_intel_gpu() != nullptr) return Accelerator::xpu;
  return std::nullopt;
}

Strings GpuMachine::labels_for(Accelerator accelerator) const {
  Strings labels;
  if (accelerator == Accelerator::cuda) {
    for (const NvidiaGpu& gpu : nvidia) add_once(labels, gpu.label());
  } else if (accelerator == Accelerator::rocm) {
    for (const AmdGpu& gpu : amd.visible) {
      if (!gpu.is_incidental) add_once(labels, gpu.label());
    }
  } else if (accelerator == Accelerator::xpu && main_intel_gpu() != nullptr) {
    labels.push_back(main_intel_gpu()->name);
  }
  return labels;
}

}  // namespace stackmend
