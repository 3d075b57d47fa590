#pragma once

#include "host/this_system.h"
#include "knowledge/knowledge.h"
#include "probe/gpu/nvidia_smi.h"

namespace stackmend {

// --gpu and --driver.
struct GpuWhatIf {
  std::optional<std::vector<NvidiaGpu>> nvidia;
  Strings others;
  std::optional<Version> driver;

  // Nothing of the real machine would be left to ask about.
  bool is_complete() const { return nvidia && (driver || nvidia->empty()); }
};

// The GPUs and the driver, from /sys, /proc and nvidia-smi's answer. The driver is never loaded.
GpuMachine probe_gpu_machine(const Machine& machine, const Knowledge& tables, const SmiAnswer& smi,
                             const GpuWhatIf& what_if, const std::vector<DisplayAdapter>& adapters = {});

// What probe_gpu_machine would have found with this what-if, from what it found before.
GpuMachine with_what_if(GpuMachine gpu, const GpuWhatIf& what_if);

// Whether /sys and /proc left nothing for nvidia-smi to add, which takes seconds on some machines.
bool is_fully_known(const GpuMachine& gpu);

}  // namespace stackmend
