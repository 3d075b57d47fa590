#include "diagnose/gpu/gpu_context.h"

#include "base/path.h"
#include "knowledge/patterns.h"

namespace stackmend {

const Package* GpuContext::owner_of(const std::string& path) const {
  return packages != nullptr && !path.empty() ? packages->python_side(packages->owner_of(path)) : nullptr;
}

bool GpuContext::has_useful_nvidia_gpu() const {
  if (!has_nvidia_gpu() || !gpu.nvidia.front().capability) return false;
  const CudaReleases releases(tables, Os::linux);
  const CudaRelease* last = releases.last_for_gpu(*gpu.nvidia.front().capability);
  return last == nullptr || last->version.part(0) + 1 >= releases.all().back().version.part(0);
}

const FrameworkRow* GpuContext::framework_of(const Package* package) const {
  if (package == nullptr) return nullptr;
  for (const FrameworkRow* row : tables.rows<FrameworkRow>()) {
    for (const Strings* patterns : {&row->packages, &row->gpu_packages, &row->rocm_packages}) {
      if (matches_any(*patterns, package->key)) return row;
    }
  }
  return nullptr;
}

bool GpuContext::is_relied_on(const Package* package) const {
  return package == nullptr || !covers_everything ||
         (!is_listed(&UsageRow::optional_gpu_code, package->key) &&
          !packages->is_required_by_another(*package));
}

std::vector<const Package*> GpuContext::nvcc_callers() const {
  std::vector<const Package*> callers;
  for (const UsageRow* row : tables.rows<UsageRow>()) {
    for (const Package* package : packages_meeting(row->calls_nvcc)) callers.push_back(package);
  }
  return callers;
}

std::vector<const Package*> GpuContext::packages_meeting(const Strings& requirements) const {
  std::vector<const Package*> found;
  for (const std::string& text : requirements) {
    const std::optional<Requirement> wanted = parse_requirement(text);
    for (const Package* package : examined) {
      if (wanted && wanted->key() == package->key &&
          meets_specifier(package->version, wanted->specifier) == true) {
        found.push_back(package);
      }
    }
  }
  return found;
}

bool GpuContext::is_listed(Strings UsageRow::*list, std::string_view name) const {
  const Rows<UsageRow> rows = tables.rows<UsageRow>();
  return std::any_of(rows.begin(), rows.end(),
                     [&](const UsageRow* row) { return matches_any(row->*list, name); });
}

const LibraryFile* GpuContext::locate(std::string_view name, const LibraryFile* requester) const {
  const LibraryFile* found = system.locate(name, requester);
  return found != nullptr && found->library != nullptr ? found : nullptr;
}

}  // namespace stackmend
