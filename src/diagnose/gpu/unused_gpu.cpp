#include "diagnose/gpu/unused_gpu.h"

#include "base/format.h"
#include "base/path.h"
#include "knowledge/patterns.h"

namespace stackmend {
namespace {

template <typename User>
const User* user_of(const std::vector<User>& users, const FrameworkRow& framework) {
  const auto found = std::ranges::find(users, &framework, &User::framework);
  return found == users.end() ? nullptr : &*found;
}

bool has_builds_for(const Knowledge& tables, const FrameworkRow& framework, Accelerator accelerator) {
  if (accelerator == Accelerator::cuda) return true;
  if (accelerator == Accelerator::rocm && !framework.rocm_packages.empty()) return true;
  return std::ranges::any_of(tables.rows_named<BuildRow>(framework.name),
                             [&](const BuildRow* build) { return build->accelerator == accelerator; });
}

Finding built_for_another_maker(const FrameworkRow& framework, const std::string& who, Accelerator built_for,
                                const std::string& gpu) {
  return {.code = Code::cpu_only_build,
          .subject = framework.name,
          .summary = compose("{} is built for {}'s GPUs ({}), and cannot use {}", who, maker_of(built_for),
                             label_of(built_for), gpu),
          .effect = "it finds no GPU"};
}

Finding built_for_the_cpu(const GpuContext& context, const std::vector<CudaUser>& users,
                          const FrameworkRow& framework, const Package& package, const std::string& gpu) {
  const auto needs_its_cuda = [&](const CudaUser& user) {
    return !framework.build_file.empty() && user.package != nullptr && user.framework == nullptr &&
           !context.is_listed(&UsageRow::optional_gpu_code, user.package->key) &&
           context.packages->requires_package(*user.package, package.key);
  };
  // Many choose the CPU build on purpose. A CUDA extension of it shows that this user did not.
  const auto extension = std::ranges::find_if(users, needs_its_cuda);
  Finding finding{
      .code = Code::cpu_only_build,
      .severity = extension != users.end() ? Severity::error : Severity::warning,
      .confidence = !framework.build_file.empty() ? Confidence::proven : Confidence::likely,
      .subject = framework.name,
      .summary = compose("{} is built for the CPU only, and cannot use {}", package.label(), gpu)};
  if (!framework.build_file.empty())
    finding.evidence.push_back(
        {.text = "names no CUDA", .path = join_path(package.directory, framework.build_file)});
  if (extension != users.end())
    finding.evidence.push_back({extension->label + " is built for CUDA and requires it"});
  return finding;
}

void judge_framework(const GpuContext& context, const GpuUsers& users, const FrameworkRow& framework,
                     Accelerator accelerator, Report& report) {
  const GpuMachine& gpu = context.gpu;
  const CudaUser* cuda = user_of(users.cuda, framework);
  const AcceleratorUser* rocm = user_of(users.rocm, framework);
  const AcceleratorUser* xpu = user_of(users.xpu, framework);
  const bool has_its_gpu = (cuda != nullptr && !gpu.nvidia.empty()) ||
                           (rocm != nullptr && gpu.amd.main_gpu() != nullptr) ||
                           (xpu != nullptr && std::ranges::any_of(gpu.intel, &IntelGpu::is_supported));
  if (has_its_gpu || !has_builds_for(context.tables, framework, accelerator)) return;
  const std::string label = gpu.labels_for(accelerator).front();
  if (rocm != nullptr || xpu != nullptr) {
    report.findings.push_back(rocm != nullptr
                                  ? built_for_another_maker(framework, rocm->label, Accelerator::rocm, label)
                                  : built_for_another_maker(framework, xpu->label, Accelerator::xpu, label));
  } else if (cuda != nullptr) {
    Finding& finding = report.findings.emplace_back(
        built_for_another_maker(framework, cuda->label, Accelerator::cuda, label));
    // Its wheel is as much for the CPU, and brings none of CUDA's libraries.
    if (framework.opens_cuda && !cuda->is_gpu_only) finding.severity = Severity::warning;
  } else {
    for (const Package* package : context.examined) {
      if (matches_any(framework.packages, package->key))
        report.findings.push_back(built_for_the_cpu(context, users.cuda, framework, *package, label));
    }
  }
}

}  // namespace

void judge_unused_gpu(const GpuContext& context, const GpuUsers& users, Report& report) {
  const std::optional<Accelerator> accelerator = context.gpu.main_accelerator();
  if (!accelerator || (accelerator == Accelerator::cuda && !context.has_useful_nvidia_gpu())) return;
  for (const FrameworkRow* framework : context.tables.rows<FrameworkRow>())
    judge_framework(context, users, *framework, *accelerator, report);
}

}  // namespace stackmend
