#include "solve/obstacles.h"

#include "base/format.h"

namespace stackmend {
namespace {

void judge_language(const PlanMachine& machine, ReleaseBuild& candidate) {
  const bool python = candidate.name() == "python";
  const std::optional<Version>& given = python ? machine.python : machine.ocaml;
  if (!given || given->has_same_minor(candidate.version)) return;
  candidate.obstacles[python ? MachineFact::python : MachineFact::ocaml] =
      compose("the {} here is {}", python ? "Python" : "OCaml", given->text());
}

void need_driver(const PlanMachine& machine, const Version& floor, const std::string& who,
                 ReleaseBuild& candidate) {
  // Apple's drivers were numbered in another way.
  if (machine.os == Os::macos || floor <= candidate.least_driver) return;
  candidate.least_driver = floor;
  const std::optional<Version>& driver = machine.gpu.driver_version;
  if (!driver || driver_reaches(*driver, floor)) return;
  candidate.obstacles[MachineFact::driver] =
      compose("{} needs driver {} or newer, and the driver is {}", who, floor.text(), driver->text());
}

void judge_range(const ReleaseTerms* row, ComputeCapability gpu, ReleaseBuild& candidate) {
  if (row == nullptr || row->capabilities.empty()) return;
  const Strings& range = row->capabilities;
  if (gpu < ComputeCapability::parse(range.front())) {
    candidate.obstacles[MachineFact::gpu] =
        compose("{} needs compute capability {} or newer", candidate.title(), range.front());
  } else if (range.size() > 1 && gpu.major > ComputeCapability::parse(range.back())->major) {
    candidate.obstacles[MachineFact::gpu] =
        compose("{} knows no GPU beyond compute capability {}", candidate.title(), range.back());
  }
}

void judge_targets(const Catalog& catalog, const CudaRelease* cuda, ComputeCapability gpu,
                   ReleaseBuild& candidate) {
  std::vector<GpuTarget> targets;
  for (const std::string& text : candidate.build_row().targets) targets.push_back(*GpuTarget::parse(text));
  if (targets.empty()) return;
  const GpuFit fit = best_fit(targets, gpu);
  if (fit == GpuFit::none) {
    candidate.obstacles[MachineFact::gpu] =
        compose("{} holds code for {} only", candidate.title(), list_targets(targets));
  } else if (fit == GpuFit::by_ptx) {
    candidate.needs_ptx = true;
    if (cuda != nullptr)
      need_driver(catalog.machine, cuda->driver, "the PTX of " + candidate.title(), candidate);
  }
}

void judge_platform(const Catalog& catalog, ReleaseBuild& candidate) {
  const PlanMachine& machine = catalog.machine;
  const Strings& platforms = candidate.build_row().platforms;
  if (!platforms.empty() && !includes(platforms, machine.platform_key())) {
    candidate.obstacles[MachineFact::platform] =
        compose("{} is published for {} only", candidate.title(), list_some(platforms, 5));
  }
  const CudaRelease* toolkit = catalog.cuda.find(candidate.version);
  const bool for_mac = toolkit != nullptr && toolkit->row->macos && machine.architecture == "x86_64";
  if (candidate.name() == "cuda" && machine.os == Os::macos && !for_mac) {
    candidate.obstacles[MachineFact::platform] =
        compose("CUDA {} does not exist for {}", candidate.version.text(), machine.platform_key());
  }
}

}  // namespace

void find_obstacles(const Catalog& catalog, ReleaseBuild& candidate) {
  const PlanMachine& machine = catalog.machine;
  if (candidate.kind() == "language") judge_language(machine, candidate);
  judge_platform(catalog, candidate);
  if (catalog.device == PlanDevice::cpu) return;

  const std::optional<Version> built_for =
      candidate.name() == "cuda" ? candidate.version : Version::parse(candidate.build_row().cuda);
  const CudaRelease* cuda = built_for ? catalog.cuda.find(*built_for) : nullptr;
  if (cuda != nullptr) need_driver(machine, cuda->driver_floor, candidate.title(), candidate);
  for (const NvidiaGpu& gpu : machine.gpu.nvidia) {
    const auto generation = gpu.capability ? catalog.cuda.generation_of(*gpu.capability) : std::nullopt;
    if (!generation) continue;
    if (cuda != nullptr && generation->first_driver) {
      need_driver(machine, *generation->first_driver, gpu.label(), candidate);
    }
    for (const PackageRuleRow* row : candidate.rules) judge_range(row, *gpu.capability, candidate);
    judge_range(candidate.release, *gpu.capability, candidate);
    judge_range(candidate.build, *gpu.capability, candidate);
    judge_targets(catalog, cuda, *gpu.capability, candidate);
  }
}

void find_os_obstacle(const PlanMachine& machine, std::string_view oldest, ReleaseBuild& candidate) {
  const bool macos = machine.os == Os::macos;
  const std::optional<Version>& present = machine.tag_version();
  if (!present || present >= Version::parse(oldest)) return;
  candidate.obstacles[MachineFact::os_version] =
      compose("{} needs {} {} or newer, and this is {}", candidate.title(), macos ? "macOS" : "glibc", oldest,
              present->text());
}

}  // namespace stackmend
