#include "diagnose/gpu/companion_findings.h"

#include "base/answer_book.h"
#include "base/format.h"
#include "base/path.h"
#include "diagnose/gpu/capability_limits.h"
#include "knowledge/patterns.h"

namespace stackmend {
namespace {

// "128" is 12.8.
std::optional<Version> cuda_of_digits(std::string_view text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  if (digits.size() < 2) return std::nullopt;
  return Version::parse(compose("{}.{}", digits.substr(0, digits.size() - 1), digits.back()));
}

// Of "2.11.0+cu130" and "2.1.2+pt21cu121".
std::optional<Version> cuda_of_label(std::string_view text) {
  return cuda_of_digits(after(before(after(text, "+"), "\n"), "cu"));
}

bool agree(CompanionRow::Agreement agreement, const Version& left, const Version& right) {
  return agreement == CompanionRow::Agreement::minor ? left.has_same_minor(right)
                                                     : left.part(0) == right.part(0);
}

class CompanionJudge {
 public:
  CompanionJudge(const GpuContext& context, const std::vector<CudaUser>& users, Causes& causes,
                 Report& report)
      : m_context(context), m_users(users), m_causes(causes), m_report(report) {
    for (const CudaUser& user : users) {
      if (user.subject() == "torch" && user.cuda && user.cuda->release().size() > 1) m_torch = &user;
    }
  }

  void judge() {
    for (const Package* package : m_context.examined) {
      for (const PackageRuleRow* rule : m_context.tables.rows_named<PackageRuleRow>(package->key)) {
        if (meets_specifier(package->version, rule->versions) != true || !rule->platforms.empty()) continue;
        judge_undeclared_needs(*package, *rule);
        judge_capability(*package, *rule);
      }
    }
    for (const CompanionRow* row : m_context.tables.rows<CompanionRow>()) {
      for (const Package* package : m_context.packages_meeting(row->packages)) {
        if (!row->gpu_libraries.empty()) judge_backends(*package, *row);
        if (m_torch == nullptr) continue;
        if (row->same_cuda && row->cuda_library.empty()) judge_same_cuda(*package, *row);
        if (!m_context.has_nvidia_gpu()) continue;
        if (row->same_cuda && !row->cuda_library.empty()) judge_cuda_library(*package, *row);
        if (row->needs_nvcc) judge_nvcc(*package, *row);
      }
    }
  }

 private:
  static bool lacks_cuda_library(const Cause& cause) {
    return cause.finding.code == Code::library_not_found &&
           matches_any({"libcudart.so*", "libnvrtc.so*"}, cause.finding.subject);
  }

  bool fails_otherwise(const Package& package) const {
    return std::ranges::any_of(m_causes, [&](const Cause& cause) {
      return cause.user == &package && cause.finding.severity == Severity::error &&
             !lacks_cuda_library(cause);
    });
  }

  Severity severity_for(const Package& package) const {
    return m_context.packages->is_required_by_another(package) ? Severity::warning : Severity::error;
  }

  // The lack of another CUDA's library is then only a symptom.
  void add_import_failure(const Package& package, Finding finding) {
    Cause cause{.finding = std::move(finding), .user = &package, .failing_imports = package.top_level};
    cause.key = cause.finding.summary;
    absorb(cause, m_causes,
           [&](const Cause& other) { return other.user == &package && lacks_cuda_library(other); });
    m_causes.push_back(std::move(cause));
    std::erase_if(m_report.findings, [&](const Finding& other) {
      return other.code == Code::toolkit_mismatch && other.subject == package.name;
    });
  }

  // Wheels that are compiled for one torch, and do not say so. Those from elsewhere may be built for any.
  void judge_undeclared_needs(const Package& package, const PackageRuleRow& rule) {
    for (const std::string& text : rule.needs) {
      const std::optional<Requirement> need = parse_requirement(text);
      const Package* leader = need ? m_context.packages->find(need->key()) : nullptr;
      if (leader == nullptr || package.installer == "conda" ||
          PackageIndex::mentions_package(package, leader->key))
        continue;
      const std::optional<Version> version = Version::parse(leader->version);
      const std::optional<Version> own = Version::parse(package.version);
      if (!version || version->is_prerelease() || own->is_prerelease() || fails_otherwise(package) ||
          meets_specifier(leader->version, need->specifier) != false)
        continue;
      add_import_failure(
          package, {.code = Code::requirement_conflict,
                    .confidence = Confidence::likely,
                    .subject = package.name,
                    .summary = compose("{} is built for {}, and {} is installed", package.label(), text,
                                       leader->label()),
                    .effect = "its libraries do not load",
                    .evidence = {{"its metadata does not say so, so no installer keeps the two together"}}});
    }
  }

  void judge_capability(const Package& package, const PackageRuleRow& rule) {
    if (rule.because.empty() || !m_context.has_nvidia_gpu() || !m_context.gpu.nvidia.front().capability)
      return;
    const bool is_framework = m_context.framework_of(&package) != nullptr;
    if (is_framework && std::ranges::find(m_users, &package, &CudaUser::package) == m_users.end()) return;
    if (const std::optional<Unknown> doubt = doubt_about(rule, package.label(), m_context.gpu))
      m_report.unknown.push_back(*doubt);
    const NvidiaGpu& gpu = m_context.gpu.nvidia.front();
    const std::optional<std::string> limit = broken_capability_limit(rule, *gpu.capability);
    const auto says_so = [&](const Finding& other) {
      return other.code == Code::gpu_arch_unsupported && normal_package_name(other.subject) == package.key;
    };
    if (!limit || std::ranges::any_of(m_report.findings, says_so)) return;
    m_report.findings.push_back(
        {.code = Code::gpu_arch_unsupported,
         .severity = is_framework || m_context.is_relied_on(&package) ? Severity::error : Severity::warning,
         .confidence = Confidence::likely,
         .subject = package.name,
         .summary = compose("{} does not run on {}", package.label(), gpu.label()),
         .evidence = {{"it " + *limit}}});
  }

  void judge_same_cuda(const Package& package, const CompanionRow& row) {
    std::string source = package.record;
    std::optional<Version> cuda = cuda_of_label(package.version);
    if (!cuda && !row.version_file.empty()) {
      source = join_path(package.directory, row.version_file);
      const auto read = [&] {
        const std::optional<Version> found = cuda_of_label(m_context.files().read_text(source).value_or(""));
        return found ? found->text() : "";
      };
      cuda = Version::parse(
          ask_text(m_context.files(), source, {"CUDA of its label", "", /*is_detail=*/true}, read));
    }
    if (!cuda || agree(*row.same_cuda, *cuda, *m_torch->cuda) || fails_otherwise(package)) return;
    add_import_failure(package,
                       {.code = Code::toolkit_mismatch,
                        .subject = package.name,
                        .summary = compose("{} is built with CUDA {}, and {} with CUDA {}", package.label(),
                                           cuda->text(), m_torch->label, m_torch->cuda->text()),
                        .effect = "it compares the two when it is imported, and raises RuntimeError",
                        .evidence = {{.text = "names its CUDA", .path = source}}});
  }

  void judge_cuda_library(const Package& package, const CompanionRow& row) {
    const std::optional<Version> forced = cuda_of_digits(m_context.system.machine().variable(row.forced_by));
    const Version& wanted = forced ? *forced : *m_torch->cuda;
    Strings present;
    for (const RecordedFile& file : package.files) {
      const std::optional<Version> cuda = cuda_of_digits(after(file_name(file.path), row.cuda_library));
      if (cuda && agree(forced ? CompanionRow::Agreement::minor : *row.same_cuda, *cuda, wanted)) return;
      if (cuda) add_once(present, cuda->text());
    }
    if (present.empty()) return;
    Finding finding{
        .code = Code::toolkit_mismatch,
        .severity = severity_for(package),
        .confidence = Confidence::likely,
        .subject = forced ? row.forced_by : package.name,
        .summary = compose("{} has no library for CUDA {}, which {}", package.label(), wanted.text(),
                           forced ? row.forced_by + " asks for" : m_torch->label + " is built with"),
        .effect = "it cannot use the GPU",
        .evidence = {{"it has them for CUDA " + join(present, ", ")}}};
    if (forced) finding.remedies = {{.summary = "unset it", .actions = {SetVariable{row.forced_by}}}};
    m_report.findings.push_back(std::move(finding));
  }

  void judge_nvcc(const Package& package, const CompanionRow& row) {
    const CudaToolkit* compiler = m_context.installs.compiler();
    const bool fits =
        compiler != nullptr && (!compiler->version || compiler->version->part(0) == m_torch->cuda->part(0));
    if (fits || (compiler != nullptr && m_context.system.machine().variable(row.forced_by) == "1")) return;
    std::erase_if(m_report.findings, [](const Finding& other) {
      return other.severity == Severity::note && other.subject == "nvcc";
    });
    m_report.findings.push_back(
        {.code = compiler != nullptr ? Code::toolkit_mismatch : Code::toolkit_not_found,
         .severity = Severity::warning,
         .confidence = Confidence::likely,
         .subject = package.name,
         .summary =
             compose("{} compiles its operators on first use, and needs the nvcc of CUDA {} for {}; {}",
                     package.label(), m_torch->cuda->part(0), m_torch->label,
                     compiler != nullptr ? "it would get that of " + compiler->label() : "there is none")});
  }

  void judge_backends(const Package& package, const CompanionRow& row) {
    const std::optional<Accelerator> accelerator = m_context.gpu.main_accelerator();
    const auto is_backend = [&](const RecordedFile& file) {
      return matches_any(row.gpu_libraries, file_name(file.path));
    };
    if (!accelerator || package.files.empty() || package.installer == "conda" ||
        std::ranges::any_of(package.files, is_backend))
      return;
    m_report.findings.push_back(
        {.code = Code::cpu_only_build,
         .severity = Severity::warning,
         .subject = package.name,
         .summary = compose("{} is built for the CPU only, and cannot use {}", package.label(),
                            m_context.gpu.labels_for(*accelerator).front()),
         .evidence = {{"it has no library for a GPU, which a plain install leaves out"}}});
  }

  const GpuContext& m_context;
  const std::vector<CudaUser>& m_users;
  Causes& m_causes;
  Report& m_report;
  const CudaUser* m_torch = nullptr;
};

}  // namespace

void judge_companions(const GpuContext& context, const std::vector<CudaUser>& users, Causes& causes,
                      Report& report) {
  if (context.packages != nullptr) CompanionJudge(context, users, causes, report).judge();
}

}  // namespace stackmend
