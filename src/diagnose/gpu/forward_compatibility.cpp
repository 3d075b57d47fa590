#include "diagnose/gpu/forward_compatibility.h"

#include "base/format.h"
#include "base/path.h"
#include "knowledge/patterns.h"
#include "knowledge/rows.h"

namespace stackmend {

std::optional<Version> driver_version_in(std::string_view real_path) {
  const std::optional<Version> version = Version::parse(after(file_name(real_path), ".so."));
  return version && version->part(0) >= 100 ? version : std::nullopt;
}

// A container's runtime may mount it beside the host's own library, which an upgrade would have removed.
bool is_forward_compatibility_library(const FileView& files, const std::string& real_path,
                                      const Version& module) {
  if (driver_version_in(real_path) <= module) return false;
  return contains(real_path, "/compat") ||
         files.is_file(compose("{}/libcuda.so.{}", parent_path(real_path), module.text()));
}

ForwardCompatibility forward_compatibility_of(const Knowledge& tables, const NvidiaGpu& gpu) {
  for (const UsageRow* row : tables.rows<UsageRow>()) {
    if (matches_any(row->consumer_gpus, lower(gpu.name))) return ForwardCompatibility::unsupported;
    if (matches_any(row->workstation_gpus, lower(gpu.name))) return ForwardCompatibility::on_some_models;
  }
  return ForwardCompatibility::supported;
}

void apply_forward_compatibility(const Loader& loader, const Knowledge& tables, GpuMachine& gpu) {
  const LibraryFile* library = loader.locate("libcuda.so.1", nullptr);
  if (library == nullptr) return;
  const FileView& files = loader.machine().files;
  const std::string real = files.real_path(library->path);
  if (!is_forward_compatibility_library(files, real, *gpu.driver_version) ||
      forward_compatibility_of(tables, gpu.nvidia.front()) == ForwardCompatibility::unsupported)
    return;
  gpu.older_module = gpu.driver_version;
  gpu.driver_version = driver_version_in(real);
}

}  // namespace stackmend
