#include "solve/image/image_check.h"

#include <utility>

#include "base/format.h"
#include "diagnose/gpu/forward_compatibility.h"
#include "knowledge/image_rows.h"
#include "knowledge/patterns.h"
#include "solve/plan_steps.h"
#include "solve/planner.h"
#include "solve/refusal.h"
#include "solve/search.h"

namespace stackmend {
namespace {

bool is_image_fact(const Knowledge& tables, Strings ImageFactsRow::*list, std::string_view name) {
  return std::ranges::any_of(tables.rows<ImageFactsRow>(),
                             [&](const ImageFactsRow* row) { return matches_any(row->*list, name); });
}

// The default index has only its source, so an installer compiles it.
bool has_no_wheel(const Knowledge& tables, const PackageRequest& request) {
  return std::ranges::all_of(tables.rows_named<ReleaseRow>(distributions_of(*request.package).front()),
                             [](const ReleaseRow* release) { return release->on.empty(); });
}

class StageJudge {
 public:
  StageJudge(const Knowledge& tables, const ImageStage& stage, bool is_final, const PlanMachine& host,
             const std::string& path, Report& report)
      : m_tables(tables),
        m_stage(stage),
        m_base(stage.base),
        m_is_final(is_final),
        m_machine(host),
        m_path(path),
        m_report(report) {
    if (!stage.architecture.empty()) m_machine.architecture = stage.architecture;
    m_knows_cuda = m_base.is_known && !stage.copies_cuda;
    for (const SystemPackage& package : stage.system_packages)
      m_knows_cuda &= !is_image_fact(tables, &ImageFactsRow::cuda_parts, package.name);
  }

  void judge() {
    if (m_is_final) judge_drivers_inside();
    if (m_is_final) judge_hosts_driver();
    if (!m_base.framework.empty()) judge_install({.line = m_base.line, .requirements = {m_base.framework}});
    for (const PipInstall& install : m_stage.installs) judge_install(install);
    for (const size_t line : m_stage.nvcc_lines) {
      if (lacks_nvcc()) report_no_nvcc(line, "nvcc", "is called", Severity::error);
    }
    if (m_is_final) judge_cuda_needs();
  }

 private:
  // What a build takes from the image, and not from wheels.
  struct CudaNeed {
    size_t line = 0;
    std::string name;
    std::string title;
    const BuildRow* build = nullptr;
    bool is_gpu_only = false;
  };

  bool has_gpu() const { return m_machine.gpu.main_accelerator().has_value(); }
  bool lacks_nvcc() const { return m_knows_cuda && m_base.flavour != BaseImage::Flavour::devel; }

  // A stage repeats the lines of the one that it starts from.
  void add(size_t line, Finding finding) {
    finding.evidence.insert(finding.evidence.begin(),
                            {.text = "in this instruction", .path = m_path, .line = line});
    if (finding.confidence == Confidence::proven) finding.confidence = Confidence::likely;
    if (std::ranges::find(m_report.findings, finding.summary, &Finding::summary) == m_report.findings.end())
      m_report.findings.push_back(std::move(finding));
  }

  void judge_drivers_inside() {
    for (const SystemPackage& package : m_stage.system_packages) {
      const bool is_driver = is_image_fact(m_tables, &ImageFactsRow::drivers, package.name);
      if (!is_driver && !is_image_fact(m_tables, &ImageFactsRow::bring_drivers, package.name)) continue;
      add(package.line,
          {.code = Code::driver_mismatch,
           .severity = is_driver ? Severity::error : Severity::warning,
           .subject = package.name,
           .summary = compose("{} {} NVIDIA's driver inside the image", package.name,
                              is_driver ? "installs" : "may bring"),
           .effect = "its libraries clash with the host's: \"Driver/library version mismatch\"",
           .remedies = {{is_driver ? "leave it out; `docker run --gpus all` mounts the host's driver"
                                   : "leave it out, or install cuda-toolkit-X-Y, which has no driver"}}});
    }
  }

  // NVIDIA's images ask the container's runtime for a driver that knows their very CUDA.
  void judge_hosts_driver() {
    const GpuMachine& gpu = m_machine.gpu;
    const CudaReleases releases(m_tables, Os::linux);
    const CudaRelease* release = m_base.is_nvidias ? releases.find(*m_base.cuda) : nullptr;
    if (release == nullptr || !gpu.driver_version) return;
    if (gpu.driver_version->part(0) >= release->driver.part(0))
      return m_report.fits.push_back(compose("driver {} runs the CUDA {} of {}", gpu.driver_version->text(),
                                             release->version.text(), m_base.reference));
    const bool is_refused = !gpu.nvidia.empty() && forward_compatibility_of(m_tables, gpu.nvidia.front()) ==
                                                       ForwardCompatibility::unsupported;
    const CudaRelease* newest = releases.newest_for_driver(*gpu.driver_version);
    Finding finding{
        .code = Code::driver_too_old,
        .severity = is_refused ? Severity::error : Severity::warning,
        .subject = "driver",
        .summary = compose("{} asks for a driver with CUDA {}, and driver {} is older", m_base.reference,
                           release->version.text(), gpu.driver_version->text()),
        .effect = compose("the container does not start{}: \"unsatisfied condition: cuda>={}\"",
                          is_refused ? "" : ", except with a data centre's GPU on a long-term driver",
                          release->version.text())};
    if (newest != nullptr)
      finding.remedies.push_back(
          {compose("start from an image for CUDA {} or older", newest->version.text())});
    finding.remedies.push_back({compose("install driver {} or newer on the host", release->driver.text())});
    add(m_base.line, std::move(finding));
  }

  std::vector<PackageRequest> requests_of(const PipInstall& install) {
    std::vector<PackageRequest> requests;
    for (const std::string& text : install.requirements) {
      // A path or a URL is none.
      const std::optional<Requirement> requirement = parse_requirement(text);
      if (!requirement || !meets_specifier("1", requirement->specifier)) continue;
      m_knows_cuda &= !is_image_fact(m_tables, &ImageFactsRow::cuda_parts, requirement->key());
      std::optional<PackageRequest> request = parse_request(m_tables, m_machine, text);
      if (!request || request->package == nullptr || !request->package->kind.empty()) continue;
      // To pip, tensorflow is not tensorflow-gpu, and the sdist cupy is none of its wheels.
      const Strings distributions = distributions_of(*request->package);
      if (includes(distributions, requirement->key())) request->distribution = requirement->key();
      if (!request->distribution.empty() || distributions.size() == 1)
        requests.push_back(std::move(*request));
    }
    return requests;
  }

  // The build of torch that the line gets; nothing where an index that is not known may decide.
  std::optional<std::string> build_from(const PipInstall& install) const {
    std::optional<std::string> build = "default";
    for (const std::string& index : install.indexes) {
      if (!is_frameworks_index(m_tables, index + "/")) continue;
      const std::string label(before(after(index + "/", "/whl/"), "/"));
      const bool is_one_build =
          matches_any({"cu[0-9]*", "rocm*", "cpu", "xpu"}, label) && !contains(label, "$");
      build = is_one_build ? std::optional(label) : std::nullopt;
    }
    return build;
  }

  void judge_install(const PipInstall& install) {
    m_machine.python = install.python;
    std::vector<PackageRequest> wheels;
    std::vector<PackageRequest> sources;
    for (PackageRequest& request : requests_of(install))
      (has_no_wheel(m_tables, request) ? sources : wheels).push_back(std::move(request));
    if (!wheels.empty() && m_base.is_musl) {
      add(install.line,
          {.code = Code::no_wheel,
           .subject = wheels.front().name(),
           .summary = compose("{} has no wheel for Alpine, whose C library is musl", wheels.front().name()),
           .remedies = {{"start from a -slim image"}}});
    } else if (!wheels.empty()) {
      judge_wheels(install, std::move(wheels));
    }
    for (const PackageRequest& request : sources) judge_source(install, request);
  }

  // An installer heeds the Python and the platform, and knows nothing of the GPU.
  void judge_wheels(const PipInstall& install, std::vector<PackageRequest> requests) {
    const std::optional<std::string> build = build_from(install);
    PlanMachine blind = m_machine;
    blind.gpu = {};
    const auto uses_torch = [](const PackageRequest& each) {
      return each.name() == "torch" || each.package->follows == "torch";
    };
    // Each framework is resolved apart: that they disagree on CUDA does not stop an installer.
    const auto others = std::stable_partition(requests.begin(), requests.end(), uses_torch);
    for (auto other = others; other != requests.end(); ++other) judge_group(install, blind, {*other});
    requests.erase(others, requests.end());
    if (requests.empty() || install.has_no_deps) return;
    const auto named = std::ranges::find(requests, "torch", &PackageRequest::name);
    const bool keeps_torch =
        m_torch && (named == requests.end() ||
                    (named->label.empty() &&
                     meets_specifier(m_torch->version.text(), named->requirement.specifier) == true));
    if (keeps_torch && try_with_installed_torch(install, blind, requests)) return;
    if (named == requests.end()) requests.push_back(*parse_request(m_tables, m_machine, "torch"));
    PackageRequest& torch = *std::ranges::find(requests, "torch", &PackageRequest::name);
    if (torch.label.empty() && !build) return note_unjudged(install, "torch", "its index has several builds");
    if (torch.label.empty()) torch.label = *build;
    judge_group(install, blind, requests);
  }

  bool try_with_installed_torch(const PipInstall& install, const PlanMachine& blind,
                                std::vector<PackageRequest> requests) {
    std::erase_if(requests, [](const PackageRequest& each) { return each.name() == "torch"; });
    if (requests.empty()) return true;
    requests.push_back(*parse_request(m_tables, m_machine,
                                      compose("torch=={}+{}", m_torch->version.text(), m_torch->build)));
    const Catalog catalog(m_tables, blind, device_for_group(requests));
    if (!select_candidates(catalog, requests)) return false;
    judge_group(install, blind, requests);
    return true;
  }

  PlanDevice device_for_group(const std::vector<PackageRequest>& requests) const {
    for (const PackageRequest& request : requests) {
      if (request.label == "cpu" || request.distribution == "onnxruntime") return PlanDevice::cpu;
      if (request.label.starts_with("rocm") || contains(request.distribution, "rocm"))
        return PlanDevice::rocm;
      if (request.label == "xpu") return PlanDevice::xpu;
      const auto names_cuda = [](const std::string& extra) { return contains(extra, "cuda"); };
      if (request.name() == "jax" && std::ranges::none_of(request.requirement.extras, names_cuda))
        return PlanDevice::cpu;
    }
    return PlanDevice::cuda;
  }

  void note_unjudged(const PipInstall& install, const std::string& what, const std::string& why) {
    add_once(m_report.unknown, Unknown{compose("{} in line {}", what, install.line), why});
  }

  void judge_group(const PipInstall& install, const PlanMachine& blind,
                   const std::vector<PackageRequest>& requests) {
    const PlanDevice wanted = device_for_group(requests);
    const Catalog for_gpu(m_tables, blind, wanted);
    const Catalog for_cpu(m_tables, blind, PlanDevice::cpu);
    // The default wheel may be for the CPU: TensorFlow 1's, or torch's on Arm.
    const bool is_default =
        wanted == PlanDevice::cuda && std::ranges::all_of(requests, [](const PackageRequest& each) {
          return is_one_of(each.label, {"", "default"});
        });
    std::optional<Selection> selection = select_candidates(for_gpu, requests);
    if (!selection && is_default) selection = select_candidates(for_cpu, requests);
    if (!selection) return report_uninstallable(install, for_gpu, requests);
    std::vector<PackageRequest> exact;
    for (const ReleaseBuild* chosen : selection->chosen) {
      if (!chosen->kind().empty()) continue;
      note_installed(install, *chosen, requests);
      const std::string label = chosen->package->follows.empty() && !chosen->build_row().label.empty()
                                    ? "+" + chosen->build_row().label
                                    : "";
      const auto asked = std::ranges::find(requests, chosen->package, &PackageRequest::package);
      exact.push_back(*parse_request(
          m_tables, m_machine, compose("{}=={}{}", chosen->distribution, chosen->version.text(), label)));
      if (asked != requests.end()) exact.back().requirement.extras = asked->requirement.extras;
    }
    if (m_is_final && has_gpu()) judge_for_gpu(install, *selection->chosen.front(), exact);
  }

  void report_uninstallable(const PipInstall& install, const Catalog& catalog,
                            const std::vector<PackageRequest>& requests) {
    for (const PackageRequest& request : requests) {
      const auto is_it = [&](const ReleaseBuild& each) { return each.is_requested(request); };
      if (std::ranges::none_of(catalog.candidates(request.name()), is_it))
        return note_unjudged(install, request.text, "the tables hold no such build");
    }
    Report refusal = explain_refusal(catalog, requests);
    if (refusal.is_undecided())
      return note_unjudged(install, requests.front().text, "the tables hold no such build");
    Finding& finding = refusal.findings.front();
    // Its commands would be for this machine.
    for (Remedy& remedy : finding.remedies) remedy.actions.clear();
    add(install.line, std::move(finding));
  }

  void note_installed(const PipInstall& install, const ReleaseBuild& chosen,
                      const std::vector<PackageRequest>& requests) {
    const auto request = std::ranges::find(requests, chosen.package, &PackageRequest::package);
    const BuildRow& row = chosen.build_row();
    const bool has_extra = request != requests.end() &&
                           std::ranges::any_of(request->requirement.extras, [&](const std::string& extra) {
                             return includes(split(row.extra, ','), extra) || extra.ends_with("pip");
                           });
    if (row.runtime == "system" || (row.runtime == "wheels" && !has_extra)) {
      const bool is_gpu_only = chosen.package->gpu_only || chosen.distribution.ends_with("-gpu");
      m_cuda_needs.push_back({install.line, chosen.name(),
                              compose("{} {}", chosen.distribution, chosen.version.text()), &row,
                              is_gpu_only});
    }
    if (chosen.name() != "torch") return;
    const InstalledTorch torch{chosen.version, chosen.build_name(), Version::parse(row.cuda), install.line};
    if (m_torch && m_torch->version == torch.version && m_torch->build == torch.build) return;
    if (m_torch && (request == requests.end() || request->requirement.specifier.empty())) {
      add(install.line,
          {.code = Code::requirement_conflict,
           .severity = Severity::warning,
           .subject = "torch",
           .summary = compose("line {} replaces the torch {}+{} of line {} with {}", install.line,
                              m_torch->version.text(), m_torch->build, m_torch->line, chosen.title()),
           .remedies = {{"ask for versions that go with the first; `stackmend plan` names them"}}});
    }
    m_torch = torch;
  }

  void judge_for_gpu(const PipInstall& install, const ReleaseBuild& framework,
                     std::vector<PackageRequest> exact) {
    const Accelerator accelerator = *m_machine.gpu.main_accelerator();
    const std::string gpus = list_some(m_machine.gpu.labels_for(accelerator));
    const bool is_framework = !m_tables.rows_named<FrameworkRow>(framework.name()).empty();
    const Plan plan = make_plan(m_tables, m_machine, exact);
    const bool is_for_it = !is_framework || framework.build_row().accelerator == accelerator;
    if (is_for_it && plan.feasible)
      return add_once(m_report.fits, compose("{} runs on {}", framework.title(), gpus));
    if (is_for_it && plan.report.is_undecided())
      return note_unjudged(install, framework.title(), "the tables hold no such build");
    Finding finding{.code = Code::cpu_only_build,
                    .severity = framework.build_row().accelerator ? Severity::error : Severity::warning,
                    .subject = framework.name(),
                    .summary = compose("line {} installs {}, which cannot use {}", install.line,
                                       framework.title(), gpus)};
    if (is_for_it) finding = plan.report.findings.front();
    finding.remedies = fitting_build(std::move(exact));
    add(install.line, std::move(finding));
  }

  // The same framework in another build, or else in another version.
  std::vector<Remedy> fitting_build(std::vector<PackageRequest> requests) const {
    for (PackageRequest& request : requests) {
      request.label.clear();
      request.distribution.clear();
      request.requirement.extras.clear();
      if (!request.package->follows.empty()) request.requirement.specifier.clear();
    }
    const Plan plan = make_plan(m_tables, m_machine, requests);
    std::vector<Remedy> remedies = {
        {.summary = "in its place, install " + list_packages(plan), .actions = plan.steps}};
    if (!plan.feasible) remedies = plan.report.findings.front().remedies;
    // They are lines for the Dockerfile, and would change this machine if they were pasted.
    for (Remedy& remedy : remedies) {
      for (const Action& step : std::exchange(remedy.actions, {})) {
        const auto* install = std::get_if<InstallPackages>(&step);
        if (install != nullptr && !install->options.empty())
          remedy.summary += ", with " + join(install->options, " ");
      }
    }
    return remedies;
  }

  void report_no_nvcc(size_t line, const std::string& subject, std::string_view how, Severity severity) {
    const std::string devel =
        replace_all(replace_all(m_base.reference, "runtime", "devel"), "-base", "-devel");
    add(line,
        {.code = Code::toolkit_not_found,
         .severity = severity,
         .subject = subject,
         .summary = compose("{} {} in line {}, and {} has no nvcc", subject, how, line, m_base.reference),
         .remedies = {{m_base.cuda ? "start from " + devel : "start from a devel image of nvidia/cuda"}}});
  }

  void judge_source(const PipInstall& install, const PackageRequest& request) {
    const Rows<BuildRow> builds = m_tables.rows_named<BuildRow>(distributions_of(*request.package).front());
    const auto any_build = [&](const auto& test) { return std::ranges::any_of(builds, test); };
    if (m_is_final && !m_machine.gpu.nvidia.empty()) judge_capability(install, request);
    const auto is_of_wheels = [&](const std::string& index) {
      return !is_frameworks_index(m_tables, index) && !contains(index, "pypi");
    };
    if (std::ranges::any_of(install.indexes, is_of_wheels)) return;
    const bool is_switched =
        any_build([](const BuildRow* row) { return row->runtime == "system" && !row->variables.empty(); });
    if (is_switched && !contains(install.cmake_arguments, "CU")) {
      if (!m_base.cuda || !install.cmake_arguments.empty()) return;
      return add(install.line,
                 {.code = Code::cpu_only_build,
                  .severity = Severity::warning,
                  .subject = request.name(),
                  .summary = compose("line {} builds {} for the CPU only", install.line, request.name()),
                  .remedies = {{"set " + join(builds.front()->variables, " ") + " for it"}}});
    }
    const bool compiles_now = is_switched || any_build([](const BuildRow* row) {
                                return row->from_source || row->runtime == "system";
                              });
    const bool compiles_later = m_is_final && any_build([](const BuildRow* row) { return row->needs_nvcc; });
    const bool is_for_cuda =
        request.package->gpu_only || is_switched || (m_base.cuda && (!m_torch || m_torch->cuda));
    if (!is_for_cuda || (!compiles_now && !compiles_later)) return;
    const Severity severity = compiles_now ? Severity::error : Severity::warning;
    if (lacks_nvcc())
      return report_no_nvcc(install.line, request.name(),
                            compiles_now ? "is compiled" : "compiles as it runs; it is installed", severity);
    const bool follows_torch = !request.package->follows.empty() && m_torch && m_torch->cuda;
    if (!m_knows_cuda || !follows_torch || m_torch->cuda->part(0) == m_base.cuda->part(0)) return;
    add(install.line,
        {.code = Code::toolkit_mismatch,
         .severity = severity,
         .subject = request.name(),
         .summary =
             compose("{} would be compiled with the image's CUDA {}, for torch {} with CUDA {}",
                     request.name(), m_base.cuda->text(), m_torch->version.text(), m_torch->cuda->text()),
         .effect = "torch refuses: \"The detected CUDA version mismatches the version that was used to "
                   "compile PyTorch\"",
         .remedies = {{compose("install a torch for CUDA {}, or start from an image for CUDA {}",
                               m_base.cuda->part(0), m_torch->cuda->text())}}});
  }

  void judge_capability(const PipInstall& install, const PackageRequest& request) {
    PlanMachine machine{.gpu = {.nvidia = m_machine.gpu.nvidia}};
    machine.architecture = m_machine.architecture;
    const Plan plan = make_plan(m_tables, machine, {request});
    if (plan.feasible || plan.report.findings.front().code != Code::gpu_arch_unsupported) return;
    Finding finding = plan.report.findings.front();
    for (Remedy& remedy : finding.remedies) remedy.actions.clear();
    add(install.line, std::move(finding));
  }

  struct Lack {
    Code code{};
    std::string what;
  };

  std::optional<Lack> lack_for(const BuildRow& build) const {
    const Version needed = *Version::parse(build.cuda);
    const bool has_libraries = m_base.cuda && m_base.flavour != BaseImage::Flavour::base;
    // From CUDA 11 on, sonames have only the major version.
    const bool is_same = has_libraries && (needed.part(0) >= 11 ? needed.part(0) == m_base.cuda->part(0)
                                                                : needed.has_same_minor(*m_base.cuda));
    if (!is_same)
      return Lack{has_libraries ? Code::toolkit_mismatch : Code::toolkit_not_found,
                  "the libraries of CUDA " + needed.text()};
    const std::optional<long long> cudnn = build.cudnn_major();
    if (cudnn && cudnn != m_base.cudnn_major) return Lack{Code::cudnn_mismatch, compose("cuDNN {}", *cudnn)};
    return std::nullopt;
  }

  void judge_cuda_needs() {
    // torch's wheels bring libraries that others may find.
    if (!m_knows_cuda || (m_torch && m_torch->cuda && !m_base.is_nvidias)) return;
    for (const CudaNeed& need : m_cuda_needs) {
      const std::optional<Lack> lack = need.build->cuda.empty() ? std::nullopt : lack_for(*need.build);
      if (!lack || !(need.is_gpu_only || m_base.cuda || !m_machine.gpu.nvidia.empty())) continue;
      Finding finding{
          .code = lack->code,
          .subject = need.name,
          .summary = compose("{} needs {}, which {} lacks", need.title, lack->what, m_base.reference),
          .effect = "it cannot use the GPU"};
      if (!need.build->extra.empty())
        finding.remedies.push_back(
            {compose("install it with the extra [{}], which brings them", need.build->extra)});
      finding.remedies.push_back(
          {compose("start from a runtime image of nvidia/cuda for CUDA {}{}", need.build->cuda,
                   need.build->cudnn.empty() ? "" : ", with cuDNN" + need.build->cudnn)});
      add(need.line, std::move(finding));
    }
  }

  struct InstalledTorch {
    Version version;
    std::string build;
    std::optional<Version> cuda;
    size_t line = 0;
  };

  const Knowledge& m_tables;
  const ImageStage& m_stage;
  const BaseImage& m_base;
  const bool m_is_final;
  PlanMachine m_machine;
  const std::string& m_path;
  Report& m_report;
  bool m_knows_cuda = false;  // the base image tells all of CUDA that there is
  std::optional<InstalledTorch> m_torch;
  std::vector<CudaNeed> m_cuda_needs;
};

}  // namespace

void check_image(const Knowledge& tables, const std::vector<ImageStage>& stages, const PlanMachine& host,
                 const std::string& path, Report& report) {
  for (const ImageStage& stage : stages) {
    if (!stage.base.is_known)
      add_once(report.unknown,
               Unknown{"the CUDA and the Python of " + stage.base.reference, "the tables lack that image"});
    StageJudge(tables, stage, &stage == &stages.back(), host, path, report).judge();
  }
  if (!host.gpu.main_accelerator())
    report.unknown.push_back({"whether a GPU can run it", "no GPU was found; give one with --gpu"});
}

}  // namespace stackmend
