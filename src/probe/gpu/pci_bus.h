#pragma once

#include "base/file_view.h"
#include "model/gpu.h"

namespace stackmend {

inline constexpr std::string_view k_nvidia_vendor = "10de";
inline constexpr std::string_view k_amd_vendor = "1002";
inline constexpr std::string_view k_intel_vendor = "8086";

struct PciGpu {
  std::string address;  // "0000:01:00.0"
  std::string vendor;
  std::string device;
  std::string name;           // where the system gives one
  std::string kernel_driver;  // empty if none holds it
  std::string render_node;    // "/dev/dri/renderD128"
};

// Without those that belong to a virtual machine.
std::vector<PciGpu> read_pci_gpus(const FileView& files);

std::string read_trimmed(const FileView& files, const std::string& path);

// Nothing if this process can open it.
std::optional<BlockedDevice> blocked_device(const FileView& files, const std::string& path);

}  // namespace stackmend
