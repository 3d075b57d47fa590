#pragma once

#include "diagnose/gpu/cuda_users.h"

namespace stackmend {

// A package, or a file of no package, that is built for ROCm or for Intel's XPU.
struct AcceleratorUser {
  const Package* package = nullptr;
  std::string label;
  const FrameworkRow* framework = nullptr;
  std::optional<Version> version;          // of ROCm, where the framework records it
  std::vector<const LibraryFile*> files;   // its own that need the maker's libraries
  std::vector<const LibraryFile*> makers;  // the maker's libraries that it would load

  // The name that `plan` takes, where there is one.
  std::string subject() const;
};

// Frameworks first. Those among `cuda_users` are not asked what else they are built for.
std::vector<AcceleratorUser> find_accelerator_users(const GpuContext& context, Accelerator accelerator,
                                                    const std::vector<CudaUser>& cuda_users);

// The first that is installed for no other reason than this kind of GPU; null if there is none.
const AcceleratorUser* first_reliant_user(const GpuContext& context,
                                          const std::vector<AcceleratorUser>& users);

// That a device file is absent or may not be opened, with the way to get at it.
Finding blocked_device_finding(const GpuContext& context, const BlockedDevice& blocked,
                               const std::string& gpu, const AcceleratorUser& user, Accelerator accelerator);

// The note for a machine without this maker's GPU.
void note_absent_gpu(const GpuContext& context, const AcceleratorUser& user, Accelerator accelerator,
                     Report& report);

}  // namespace stackmend
