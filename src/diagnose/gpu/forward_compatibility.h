#pragma once

#include "knowledge/knowledge.h"
#include "model/gpu.h"
#include "simulate/loader/loader.h"

// NVIDIA's forward-compatibility package brings a newer driver's libraries, which run over an older kernel
// module. They then decide which CUDA and which PTX can be used.
namespace stackmend {

// Of a libcuda.so whose real name has the driver's version.
std::optional<Version> driver_version_in(std::string_view real_path);

// Whether this libcuda.so is that package's, and not one that an upgrade has put beside an old module.
bool is_forward_compatibility_library(const FileView& files, const std::string& real_path,
                                      const Version& module);

enum class ForwardCompatibility { supported, on_some_models, unsupported };
ForwardCompatibility forward_compatibility_of(const Knowledge& tables, const NvidiaGpu& gpu);

// Takes the version of such a library for the driver's, if it is the one that this loader finds.
void apply_forward_compatibility(const Loader& loader, const Knowledge& tables, GpuMachine& gpu);

}  // namespace stackmend
