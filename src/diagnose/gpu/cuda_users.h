#pragma once

#include "diagnose/gpu/gpu_context.h"

namespace stackmend {

// A package, or a file of no package, that is built with CUDA.
struct CudaUser {
  const Package* package = nullptr;
  std::string label;
  const FrameworkRow* framework = nullptr;
  const BuildRow* build = nullptr;  // its row in the tables, for a wheel of its makers
  bool is_gpu_only = false;         // installed for no other reason than the GPU

  // What it was built with, as exactly as its files tell, and the file that tells.
  std::optional<Version> cuda;
  std::string cuda_source;
  std::optional<long long> cudnn_major;

  std::vector<const LibraryFile*> files;      // its own with GPU code or a need of CUDA
  std::vector<const LibraryFile*> gpu_files;  // those with GPU code; looked for only if there is a GPU
  std::vector<const LibraryFile*> nvidia;     // NVIDIA's libraries that it would load
  Strings missing;                            // those that it opens at run time and would not find

  // The name that `plan` takes, where there is one.
  std::string subject() const {
    return framework != nullptr ? framework->name : package != nullptr ? package->name : label;
  }
  // Null if it loads none of that name, such as "libcudnn.so".
  const LibraryFile* loads(std::string_view stem) const;
};

// Linux's name for one of NVIDIA's libraries: "libcudart.so.7.5" for @rpath/libcudart.7.5.dylib and for
// cudart64_75.dll.
std::string as_soname(std::string_view name);

// Frameworks first.
std::vector<CudaUser> find_cuda_users(const GpuContext& context);

// The value of a name in the file where a framework records its build: "12.1", "None". Empty if absent.
std::string build_setting(const GpuContext& context, const FrameworkRow& framework, const Package& package,
                          std::string_view name);

}  // namespace stackmend
