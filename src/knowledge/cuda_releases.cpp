#include "knowledge/cuda_releases.h"

namespace stackmend {
namespace {

// Rows are validated, so their capabilities parse.
std::pair<ComputeCapability, ComputeCapability> capability_range(const Strings& range) {
  return {*ComputeCapability::parse(range.front()), *ComputeCapability::parse(range.back())};
}

// Where NVIDIA names no driver for Windows, the branch is that of Linux.
Version driver_in(const std::string& on_linux, const std::string& on_windows, Os os) {
  if (os != Os::windows) return *Version::parse(on_linux);
  return Version::parse(on_windows).value_or(*Version::parse(before(on_linux, ".")));
}

}  // namespace

CudaReleases::CudaReleases(const Knowledge& tables, Os os) : m_generations(tables.rows<GenerationRow>()) {
  for (const ToolkitRow* row : tables.rows<ToolkitRow>()) {
    const Version version = *Version::parse(row->version);
    const auto same = [&](const CudaRelease& known) { return known.version == version; };
    if (std::any_of(m_releases.begin(), m_releases.end(), same)) continue;
    m_releases.push_back({version, driver_in(row->driver_linux, row->driver_windows, os),
                          driver_in(row->floor_linux, row->floor_windows, os),
                          capability_range(row->capabilities).first, row});
  }
  std::sort(m_releases.begin(), m_releases.end(),
            [](const CudaRelease& left, const CudaRelease& right) { return left.version < right.version; });
}

const CudaRelease* CudaReleases::find(const Version& cuda) const {
  for (const CudaRelease& release : m_releases) {
    if (release.version.has_same_minor(cuda)) return &release;
  }
  return nullptr;
}

const CudaRelease* CudaReleases::with_ptx(const Version& isa) const {
  for (const CudaRelease& release : m_releases) {
    if (Version::parse(release.row->ptx) == isa) return &release;
  }
  return nullptr;
}

const CudaRelease* CudaReleases::newest_for_driver(const Version& driver) const {
  const CudaRelease* newest = nullptr;
  for (const CudaRelease& release : m_releases) {
    if (release.driver.part(0) <= driver.part(0)) newest = &release;
  }
  return newest;
}

const CudaRelease* CudaReleases::last_for_gpu(ComputeCapability gpu) const {
  const CudaRelease* last = nullptr;
  for (const CudaRelease& release : m_releases) {
    if (release.oldest_gpu <= gpu) last = &release;
  }
  return last == &m_releases.back() ? nullptr : last;
}

std::optional<GpuGeneration> CudaReleases::generation_of(ComputeCapability gpu) const {
  for (const GenerationRow* row : m_generations) {
    const auto [oldest, newest] = capability_range(row->capabilities);
    if (gpu < oldest || gpu > newest) continue;
    return GpuGeneration{row->name, Version::parse(row->first_driver), Version::parse(row->last_driver)};
  }
  return std::nullopt;
}

bool driver_reaches(const Version& driver, const Version& floor) {
  return driver.release().size() == 1 ? driver.part(0) >= floor.part(0) : driver >= floor;
}

}  // namespace stackmend
