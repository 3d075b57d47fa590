#include "diagnose/gpu/dropped_gpus.h"

#include "base/format.h"

namespace stackmend {

std::optional<Finding> driver_dropped_gpu(const CudaReleases& cuda, const GpuMachine& gpu) {
  if (gpu.nvidia.empty() || !gpu.nvidia[0].capability || !gpu.driver_version) return std::nullopt;
  const NvidiaGpu& device = gpu.nvidia[0];
  const std::optional<GpuGeneration> generation = cuda.generation_of(*device.capability);
  // A driver that holds the GPU serves it, whatever the tables say.
  if (!generation || !generation->last_driver ||
      (device.kernel_driver == "nvidia" && gpu.driver == GpuMachine::Driver::loaded)) {
    return std::nullopt;
  }
  // Windows numbers the drivers of a branch on into the next numbers: 581 and 582 belong to 580.
  if (gpu.driver_version->part(0) / 10 <= generation->last_driver->part(0) / 10) return std::nullopt;
  const std::string& last = generation->last_driver->text();
  return Finding{
      .code = Code::driver_mismatch,
      .confidence = Confidence::likely,
      .subject = "driver",
      .summary = compose("driver {} no longer serves {}", gpu.driver_version->text(), device.label()),
      .evidence = {{compose("the last branch for {} GPUs is {}", generation->name, last)}},
      .remedies = {{compose("install a driver of the {} branch", last)}}};
}

}  // namespace stackmend
