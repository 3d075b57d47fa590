#include "diagnose/gpu/intel_findings.h"

#include "base/format.h"
#include "base/path.h"

namespace stackmend {
namespace {

// SYCL opens each link of this chain only when it looks for devices, so no import shows one that is missing.
struct LevelZeroLink {
  std::string_view library;
  std::string_view role;
  std::string_view fix;
  bool comes_with_sycl = false;
};

constexpr LevelZeroLink k_level_zero_chain[] = {
    {"libur_adapter_level_zero.so.0", "SYCL's adapter for Level Zero",
     "install intel-cmplr-lib-ur again, in the version of intel-sycl-rt", true},
    {"libze_loader.so.1", "Level Zero's loader",
     "install Level Zero and Intel's driver for it (libze1 and libze-intel-gpu1 on Ubuntu)"},
    {"libze_intel_gpu.so.1", "Intel's driver for Level Zero",
     "install Intel's compute driver (libze-intel-gpu1 on Ubuntu)"}};

void judge_level_zero(const GpuContext& context, const AcceleratorUser& user, const IntelGpu& gpu,
                      Report& report) {
  const LibraryFile* sycl = user.makers.empty() ? nullptr : user.makers.front();
  // Before oneAPI 2025, SYCL had plug-ins in place of adapters.
  const bool has_adapters = sycl != nullptr && includes(sycl->library->needed(), "libur_loader.so.0");
  for (const LevelZeroLink& link : k_level_zero_chain) {
    if (link.comes_with_sycl && !has_adapters) continue;
    const bool is_beside_sycl =
        sycl != nullptr && context.files().is_file(join_path(parent_path(sycl->path), link.library));
    if (is_beside_sycl || context.locate(link.library, sycl) != nullptr) continue;
    if (gpu.is_given && !link.comes_with_sycl) {
      report.unknown.push_back(
          {"the driver of " + gpu.name, compose("{} is not on this machine", link.library)});
      return;
    }
    report.findings.push_back({.code = link.comes_with_sycl ? Code::library_not_found : Code::driver_missing,
                               .confidence = Confidence::likely,
                               .subject = std::string(link.library),
                               .summary = compose("{}, {}, cannot be found, so {} cannot use {}",
                                                  link.library, link.role, user.label, gpu.name),
                               .effect = "no GPU is found: \"XPU device count is zero!\"",
                               .remedies = {{std::string(link.fix)}}});
    return;
  }
  report.fits.push_back(compose("Level Zero and its driver are there for {}", gpu.name));
}

}  // namespace

void judge_xpu(const GpuContext& context, const std::vector<AcceleratorUser>& users, Report& report) {
  const AcceleratorUser* user = first_reliant_user(context, users);
  if (user == nullptr) return;
  const std::vector<IntelGpu>& all = context.gpu.intel;
  if (all.empty()) return note_absent_gpu(context, *user, Accelerator::xpu, report);
  const auto supported = std::ranges::find(all, true, &IntelGpu::is_supported);
  if (supported == all.end()) {
    report.unknown.push_back({compose("whether {} runs on {}", user->label, all.front().name),
                              "XPU builds support Arc, Data Center GPU Max, and Core Ultra with Arc "
                              "graphics, and the tables do not list this GPU among them"});
    return;
  }
  const IntelGpu& gpu = context.gpu.main_intel_gpu() != nullptr ? *context.gpu.main_intel_gpu() : *supported;
  if (context.system.os() != Os::linux) return;
  if (!gpu.is_given && gpu.kernel_driver.empty()) {
    report.findings.push_back(
        {.code = Code::driver_missing,
         .confidence = Confidence::likely,
         .subject = "driver",
         .summary = compose("no kernel driver holds {}", gpu.name),
         .effect = compose("{} finds no GPU", user->label),
         .remedies = {{"install a kernel whose i915 or xe driver knows this GPU, with its firmware"}}});
  } else if (gpu.blocked) {
    report.findings.push_back(
        blocked_device_finding(context, *gpu.blocked, gpu.name, *user, Accelerator::xpu));
  } else {
    judge_level_zero(context, *user, gpu, report);
  }
}

}  // namespace stackmend
