#pragma once

#include "base/gpu_target.h"
#include "base/os.h"
#include "base/version.h"
#include "knowledge/rows.h"

namespace stackmend {

struct CudaRelease {
  Version version;
  // The driver that came with it. Its PTX needs one of that branch.
  Version driver;
  // The oldest driver on which its cubins run: lower than `driver` by minor-version compatibility.
  Version driver_floor;
  ComputeCapability oldest_gpu;
  const ToolkitRow* row = nullptr;
};

struct GpuGeneration {
  std::string name;
  std::optional<Version> first_driver;
  std::optional<Version> last_driver;  // nothing while new drivers still serve it
};

// What the tables know of toolkits and drivers on one operating system.
class CudaReleases {
 public:
  CudaReleases(const Knowledge& tables, Os os);

  // Oldest first.
  const std::vector<CudaRelease>& all() const { return m_releases; }
  // By major and minor number. A bare major number is its first release. Null if the tables lack it.
  const CudaRelease* find(const Version& cuda) const;
  const CudaRelease* with_ptx(const Version& isa) const;
  // The newest release that a driver knows in full, as nvidia-smi prints it.
  const CudaRelease* newest_for_driver(const Version& driver) const;
  // Null while the newest release still supports the GPU.
  const CudaRelease* last_for_gpu(ComputeCapability gpu) const;
  // Nothing for a GPU that is newer than the tables.
  std::optional<GpuGeneration> generation_of(ComputeCapability gpu) const;

 private:
  std::vector<CudaRelease> m_releases;
  Rows<GenerationRow> m_generations;
};

// Whether a driver is at least `floor`. A bare branch such as 535 stands for its newest driver.
bool driver_reaches(const Version& driver, const Version& floor);

}  // namespace stackmend
