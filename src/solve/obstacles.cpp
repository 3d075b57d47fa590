#include "solve/obstacles.h"

#include "base/format.h"
#include "diagnose/gpu/amd_findings.h"
#include "diagnose/gpu/capability_limits.h"
#include "knowledge/amd_targets.h"
#include "knowledge/jetpacks.h"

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
  // Apple's drivers were numbered in another way, and a Jetson's comes with its CUDA.
  if (machine.os == Os::macos || machine.gpu.jetson || floor <= candidate.least_driver) return;
  candidate.least_driver = floor;
  const std::optional<Version>& driver = machine.gpu.driver_version;
  if (!driver || driver_reaches(*driver, floor)) return;
  candidate.obstacles[MachineFact::driver] =
      compose("{} needs driver {} or newer, and the driver is {}", who, floor.text(), driver->text());
}

void judge_range(const ReleaseTerms* row, ComputeCapability gpu, ReleaseBuild& candidate) {
  if (row == nullptr) return;
  if (const std::optional<std::string> limit = broken_capability_limit(*row, gpu))
    candidate.obstacles[MachineFact::gpu] = compose("{} {}", candidate.title(), *limit);
}

void judge_targets(const Catalog& catalog, const CudaRelease* cuda, const NvidiaGpu& gpu,
                   ReleaseBuild& candidate) {
  std::vector<GpuTarget> targets;
  for (const std::string& text : candidate.build_row().targets) targets.push_back(*GpuTarget::parse(text));
  if (targets.empty()) return;
  const bool takes_any = runs_server_cubins(catalog.tables, gpu, Version::parse(candidate.build_row().cuda));
  const GpuFit fit =
      takes_any ? best_fit(targets, *gpu.capability) : fit_without_server_cubins(targets, *gpu.capability);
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
        compose("{} is {} for {} only", candidate.title(),
                catalog.has_every_build() ? "published" : "in the tables", list_some(platforms, 5));
  }
  const CudaRelease* toolkit = catalog.cuda.find(candidate.version);
  const bool for_mac = toolkit != nullptr && toolkit->row->macos && machine.architecture == "x86_64";
  if (candidate.name() == "cuda" && machine.os == Os::macos && !for_mac) {
    candidate.obstacles[MachineFact::platform] =
        compose("CUDA {} does not exist for {}", candidate.version.text(), machine.platform_key());
  }
}

void judge_amd_targets(const Catalog& catalog, ReleaseBuild& candidate) {
  const std::vector<AmdTarget> code = amd_targets_in(candidate.build_row().amd_targets);
  const AmdGpus& amd = catalog.machine.gpu.amd;
  for (const AmdGpu& gpu : amd.visible) {
    if (code.empty() || !gpu.target || gpu.is_incidental || has_code_for(catalog.tables, code, *gpu.target))
      continue;
    if (const std::optional<AmdTarget> other = sound_override(catalog.tables, code, *gpu.target)) {
      add_once(candidate.overrides, override_for(amd, gpu, *other));
    } else {
      candidate.obstacles[MachineFact::gpu] =
          compose("{} holds code for {} only", candidate.title(), list_processors(code));
    }
  }
}

// Wheels for Jetsons and for Arm servers have the same tag, and only the former run before JetPack 7.
void judge_jetpack(const Catalog& catalog, ReleaseBuild& candidate) {
  const JetPackRow* jetpack = jetpack_of(catalog.tables, catalog.machine.gpu);
  if (jetpack == nullptr) return;
  const Version own = *Version::parse(jetpack->cuda);
  if (candidate.name() == "cuda" && !candidate.version.has_same_minor(own)) {
    candidate.obstacles[MachineFact::platform] = compose("JetPack {} has CUDA {}", jetpack->name, own.text());
  }
  // One that is no more than a binding to the toolkit, as CuPy is, serves both.
  const bool is_for_servers = candidate.uses_cuda() && candidate.build_row().l4t.empty() &&
                              !candidate.package->gpu_only && !candidate.build_row().from_source;
  if (is_for_servers && !jetpack->takes_server_builds) {
    candidate.obstacles[MachineFact::platform] =
        compose("{} is not built for JetPack {}", candidate.title(), jetpack->name);
  }
}

}  // namespace

bool is_for_this_jetson(const PlanMachine& machine, const BuildRow& build) {
  const std::optional<Jetson>& jetson = machine.gpu.jetson;
  return jetson && jetson->l4t && is_in_range(build.l4t, *jetson->l4t);
}

void find_obstacles(const Catalog& catalog, ReleaseBuild& candidate) {
  const PlanMachine& machine = catalog.machine;
  if (candidate.kind() == "language") judge_language(machine, candidate);
  judge_platform(catalog, candidate);
  if (catalog.device == PlanDevice::rocm) judge_amd_targets(catalog, candidate);
  if (accelerator_of(catalog.device) != Accelerator::cuda) return;
  judge_jetpack(catalog, candidate);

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
    judge_targets(catalog, cuda, gpu, candidate);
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
