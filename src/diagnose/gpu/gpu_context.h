#pragma once

#include "knowledge/cuda_releases.h"
#include "model/gpu.h"
#include "simulate/loader/loader.h"
#include "simulate/package_index.h"

namespace stackmend {

// The libraries that one simulated process met.
struct ProcessLibraries {
  const Package* package = nullptr;  // the one that it imported, if any
  std::vector<const LibraryFile*> libraries;
};

struct GpuFacts {
  Knowledge tables;
  GpuMachine gpu;
  std::map<std::string, CudaInstalls> installs;  // by the path of each target
};

// All that the GPU findings are drawn from.
struct GpuContext {
  const Target& target;
  const Knowledge& tables;
  const GpuMachine& gpu;
  const CudaInstalls& installs;
  const Loader& system;
  const PackageIndex* packages = nullptr;  // null without a Python environment
  std::vector<ProcessLibraries> processes;
  // The Python packages that the check is about: under --import, those that the imports reach.
  std::vector<const Package*> examined;
  bool covers_everything = true;

  const FileView& files() const { return system.machine().files; }
  bool has_nvidia_gpu() const { return !gpu.nvidia.empty(); }
  // One that one of the last two lines of CUDA supports.
  bool has_useful_nvidia_gpu() const;
  // Whose driver numbers hold.
  Os driver_system() const { return gpu.is_wsl || system.os() == Os::windows ? Os::windows : Os::linux; }
  // As Python's metadata knows the package, where it does.
  const Package* owner_of(const std::string& path) const;
  // Null for null, and for a package that is no framework's.
  const FrameworkRow* framework_of(const Package* package) const;
  // Whether the user surely counts on its GPU code: what another package merely brought along may never be
  // used. Null stands for a file of no package.
  bool is_relied_on(const Package* package) const;
  std::vector<const Package*> nvcc_callers() const;
  // The examined packages that meet a requirement such as "chainer<2".
  std::vector<const Package*> packages_meeting(const Strings& requirements) const;
  // Whether a name matches a pattern in a list of data/gpu/usage.toml.
  bool is_listed(Strings UsageRow::*list, std::string_view name) const;
  // The file that the loader would take for `name`, asked by `requester`, which may be null.
  const LibraryFile* locate(std::string_view name, const LibraryFile* requester) const;
};

}  // namespace stackmend
