#pragma once

#include "host/this_system.h"
#include "knowledge/gpu_names.h"
#include "probe/gpu/nvidia_smi.h"

namespace stackmend {

// --gpu and --driver.
struct GpuWhatIf {
  std::optional<std::vector<AnyGpu>> gpus;
  std::optional<Version> driver;
  std::optional<Version> l4t;  // what --driver is to a Jetson

  bool has_nvidia_gpu() const;
  // Nothing of the real machine's NVIDIA driver would be left to ask about.
  bool is_complete() const { return gpus && (driver || l4t || !has_nvidia_gpu()); }
};

// The GPUs and the driver, from /sys, /proc and nvidia-smi's answer. The driver is never loaded.
GpuMachine probe_gpu_machine(const Machine& machine, const Knowledge& tables, const SmiAnswer& smi,
                             const GpuWhatIf& what_if, const std::vector<DisplayAdapter>& adapters = {});

// What probe_gpu_machine would have found with this what-if, from what it found before.
GpuMachine with_what_if(GpuMachine gpu, const Knowledge& tables, const GpuWhatIf& what_if);

// Whether /sys and /proc left nothing for nvidia-smi to add, which takes seconds on some machines.
bool is_fully_known(const GpuMachine& gpu);

}  // namespace stackmend
