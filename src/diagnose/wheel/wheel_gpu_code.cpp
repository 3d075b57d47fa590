// The GPUs that a wheel's own GPU code runs on.
#include "base/format.h"
#include "base/path.h"
#include "diagnose/wheel/wheel_check.h"
#include "formats/fat_binary.h"

namespace stackmend::python {

void check_wheel_gpu_code(const Context& context, const std::vector<NvidiaGpu>& gpus, Causes& causes) {
  const Package& wheel = context.packages().packages().front();
  std::vector<GpuTarget> targets;
  std::vector<Evidence> holders;
  for (const LibraryFile* file : libraries_in_wheel(context)) {
    const std::string_view section = fat_binary_section(file->library->bytes());
    if (section.empty()) continue;
    FatBinaryWalk walk;
    walk.advance(section, SIZE_MAX);
    if (walk.state == FatBinaryWalk::State::damaged) {
      context.report.unknown.push_back(
          {"which GPUs it runs on",
           compose("the fat binary of {} is damaged, or of a format that is not known",
                   file_name(file->path))});
      return;
    }
    for (const GpuTarget& target : walk.targets) add_once(targets, target);
    if (!walk.targets.empty())
      holders.push_back(
          {.text = compose("holds code for {} only", list_targets(walk.targets)), .path = file->path});
  }
  if (targets.empty()) return;
  context.report.fits.push_back(compose("{} has GPU code for {}", wheel.label(), list_targets(targets)));
  for (const NvidiaGpu& gpu : gpus) {
    if (!gpu.capability || best_fit(targets, *gpu.capability) != GpuFit::none) continue;
    const std::string summary = compose("{} has no code that {} can run", wheel.label(), gpu.label());
    causes.push_back(
        {.finding = {.code = Code::gpu_arch_unsupported,
                     .subject = wheel.name,
                     .summary = summary,
                     .evidence = holders,
                     .remedies = {{compose("add sm_{}{} to the architectures that it is compiled for",
                                           gpu.capability->major, gpu.capability->minor)}}},
         .key = summary,
         .rank = Rank::partial});
  }
}

}  // namespace stackmend::python
