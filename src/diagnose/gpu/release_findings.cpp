#include "diagnose/gpu/release_findings.h"

#include "base/format.h"
#include "base/path.h"
#include "diagnose/gpu/known_bad.h"
#include "knowledge/patterns.h"

namespace stackmend {
namespace {

bool has_useful_gpu(const GpuContext& context) {
  if (!context.has_nvidia_gpu() || !context.gpu.nvidia.front().capability) return false;
  const CudaReleases releases(context.tables, Os::linux);
  const CudaRelease* last = releases.last_for_gpu(*context.gpu.nvidia.front().capability);
  return last == nullptr || last->version.part(0) + 1 >= releases.all().back().version.part(0);
}

bool is_for_another_maker(const GpuContext& context, const FrameworkRow& framework, const Package& package) {
  return !is_one_of(build_setting(context, framework, package, "hip"), {"", "None"}) ||
         !is_one_of(build_setting(context, framework, package, "xpu"), {"", "None"}) ||
         build_setting(context, framework, package, "is_rocm_build") == "True";
}

// opam keeps a directory NAME.VERSION for each installed package, and lists them in switch-state.
std::string opam_version(const GpuContext& context, const std::string& name) {
  const std::string records = join_path(context.target.path, ".opam-switch");
  const std::string state = context.files().read_text(records + "/switch-state").value_or("");
  const std::string_view listed =
      before(after(before(after(state, "installed:"), "]"), "\"" + name + "."), "\"");
  if (!listed.empty()) return std::string(listed);
  const Strings directories = context.files().glob(compose("{}/packages/{}.*", records, name));
  if (!directories.empty()) return std::string(after(file_name(directories.back()), "."));
  const std::string meta =
      context.files().read_text(compose("{}/lib/{}/META", context.target.path, name)).value_or("");
  return std::string(before(after(after(meta, "version"), "\""), "\""));
}

// A need of the mended release on a newer OCaml than the switch has.
std::string ocaml_bar(const GpuContext& context, const KnownBadRow& bad) {
  std::string ocaml = opam_version(context, "ocaml");
  for (const ReleaseRow* release : context.tables.rows_named<ReleaseRow>(bad.name)) {
    if (!includes(release->versions, bad.mended_in)) continue;
    for (const std::string& need : release->needs) {
      if (need.starts_with("ocaml") && meets_specifier(ocaml, after(need, "ocaml")) == false) return need;
    }
  }
  return "";
}

}  // namespace

void judge_cpu_builds(const GpuContext& context, const std::vector<CudaUser>& users, Report& report) {
  if (!has_useful_gpu(context)) return;
  for (const FrameworkRow* framework : context.tables.rows<FrameworkRow>()) {
    if (std::any_of(users.begin(), users.end(),
                    [&](const CudaUser& user) { return user.framework == framework; }))
      continue;
    for (const Package* package : context.examined) {
      if (!matches_any(framework->packages, package->key) ||
          is_for_another_maker(context, *framework, *package))
        continue;
      const auto needs_its_cuda = [&](const CudaUser& user) {
        return !framework->build_file.empty() && user.package != nullptr && user.framework == nullptr &&
               !context.is_listed(&UsageRow::optional_gpu_code, user.package->key) &&
               context.packages->requires_package(*user.package, package->key);
      };
      // Many choose the CPU build on purpose. A CUDA extension of it shows that this user did not.
      const auto extension = std::find_if(users.begin(), users.end(), needs_its_cuda);
      Finding finding{.code = Code::cpu_only_build,
                      .severity = extension != users.end() ? Severity::error : Severity::warning,
                      .confidence = !framework->build_file.empty() ? Confidence::proven : Confidence::likely,
                      .subject = framework->name,
                      .summary = compose("{} is built for the CPU only, and cannot use {}", package->label(),
                                         context.gpu.nvidia.front().label())};
      if (!framework->build_file.empty())
        finding.evidence.push_back(
            {.text = "names no CUDA", .path = join_path(package->directory, framework->build_file)});
      if (extension != users.end())
        finding.evidence.push_back({extension->label + " is built for CUDA and requires it"});
      report.findings.push_back(finding);
    }
  }
}

void judge_releases(const GpuContext& context, Report& report) {
  if (context.target.kind == Target::Kind::opam_switch) {
    for (const PackageRow* package : context.tables.rows<PackageRow>()) {
      if (package->opam_name.empty()) continue;
      const std::string version = opam_version(context, package->opam_name);
      const KnownBadRow* row = known_bad_row(context.tables, package->name, version);
      if (row != nullptr)
        report.findings.push_back(known_bad_finding(*row, version, ocaml_bar(context, *row)));
    }
  }
  for (const Package* package : context.examined) {
    const KnownBadRow* row = known_bad_row(context.tables, package->key, package->version);
    if (row != nullptr) report.findings.push_back(known_bad_finding(*row, package->version, ""));
  }
}

}  // namespace stackmend
