#include "diagnose/gpu/toolkit_findings.h"

#include "base/format.h"
#include "base/path.h"
#include "diagnose/list_variables.h"

namespace stackmend {
namespace {

std::string real_directory(const GpuContext& context, const LibraryFile& library) {
  return std::string(parent_path(context.files().real_path(library.path)));
}

// With links resolved, as "libcublas.so.12.4.5.8".
std::string real_name(const GpuContext& context, const LibraryFile& library) {
  return std::string(file_name(context.files().real_path(library.path)));
}

void say_what_fits(const GpuContext& context, const std::vector<CudaUser>& users, Report& report) {
  Strings unused;
  for (const CudaToolkit& toolkit : context.installs.toolkits) {
    Strings served;
    for (const CudaUser& user : users) {
      const auto is_from_it = [&](const LibraryFile* library) {
        return !toolkit.library_directory.empty() &&
               real_directory(context, *library) == context.files().real_path(toolkit.library_directory);
      };
      const bool same_line = !toolkit.version || !user.cuda || toolkit.version->part(0) == user.cuda->part(0);
      if (same_line && std::any_of(user.nvidia.begin(), user.nvidia.end(), is_from_it))
        served.push_back(user.label);
    }
    const std::string name = compose("{} in {}", toolkit.label(), toolkit.directory);
    if (served.empty()) unused.push_back(name);
    if (!served.empty()) report.fits.push_back(name + " fits " + list_some(served));
  }
  if (!unused.empty()) report.examined.push_back(list_some(unused) + ", which no import loads");
}

void report_missing(const GpuContext& context, const CudaUser& user, Report& report) {
  const std::string& name = user.missing.front();
  const bool only_cudnn = name.starts_with("libcudnn");

  // The same wheel serves those who want only the CPU. A good GPU, or the right toolkit, shows that more was
  // meant.
  const bool is_meant = user.is_gpu_only || only_cudnn || context.has_useful_nvidia_gpu();
  Finding finding{
      .code = only_cudnn ? Code::cudnn_mismatch : Code::toolkit_not_found,
      .severity = is_meant ? Severity::error : Severity::warning,
      .confidence = Confidence::likely,
      .subject = user.subject(),
      .summary = compose("{} opens {} when it first uses the GPU, and would not find {}", user.label,
                         list_some(user.missing), user.missing.size() == 1 ? "it" : "them"),
      .effect = "it finds no GPU and runs on the CPU"};
  std::vector<std::pair<std::string, std::string>> places;
  for (const CudaToolkit& toolkit : context.installs.toolkits) {
    if (!only_cudnn) places.emplace_back(toolkit.library_directory, toolkit.label());
  }
  for (const CudnnCopy& copy : context.installs.cudnn) {
    if (only_cudnn)
      places.emplace_back(copy.library_directory,
                          copy.header_version ? "cuDNN " + copy.header_version->text() : "a cuDNN");
  }
  for (const auto& [directory, label] : places) {
    if (directory.empty()) continue;
    const bool has_it = context.files().is_file(join_path(directory, name));
    finding.evidence.push_back(
        {.text = has_it ? "has it, but is not on the library search path" : "holds " + label,
         .path = directory});
    if (!has_it || !finding.remedies.empty()) continue;
    finding.remedies.push_back(
        {.summary = "put it on the search path",
         .actions = {with_entry_first(context.system.machine(), "LD_LIBRARY_PATH", directory)}});
  }
  report.findings.push_back(finding);
}

// cuBLAS and its Lt half are one library in two files, and share private symbols.
bool report_split_cublas(const GpuContext& context, const CudaUser& user, Report& report) {
  const LibraryFile* cublas = user.loads("libcublas.so");
  const LibraryFile* half =
      cublas != nullptr ? user.loads(replace_all(file_name(cublas->path), "cublas", "cublasLt")) : nullptr;
  if (half == nullptr || real_directory(context, *cublas) == real_directory(context, *half)) return false;
  const std::string own = replace_all(cublas->path, "/libcublas.so", "/libcublasLt.so");
  if (!context.files().is_file(own) || context.files().status(own).size == half->size) return false;
  report.findings.push_back(
      {.code = Code::toolkit_mismatch,
       .severity = context.has_nvidia_gpu() ? Severity::error : Severity::warning,
       .confidence = Confidence::likely,
       .subject = "cublas",
       .summary = compose("{} loads {} and {} from two CUDA installations", user.label,
                          real_name(context, *cublas), real_name(context, *half)),
       .effect = "matrix products fail with CUBLAS_STATUS_INVALID_VALUE or CUBLAS_STATUS_NOT_INITIALIZED",
       .evidence = {{.text = "is loaded", .path = cublas->path},
                    {.text = "is loaded instead of the one beside it", .path = half->path}},
       .remedies = {{"take the other toolkit off LD_LIBRARY_PATH"}}});
  return true;
}

// Whether one of an extension's files links one of the framework's.
bool extends(const CudaUser& extension, const CudaUser& framework) {
  for (const LibraryFile* file : extension.files) {
    for (const LibraryFile* base : framework.files) {
      if (includes(file->library->needed(), file_name(base->path))) return true;
    }
  }
  return false;
}

void report_other_lines(const GpuContext& context, const CudaUser& framework,
                        const std::vector<CudaUser>& users, Report& report) {
  for (const CudaUser& user : users) {
    if (user.framework != nullptr || !user.cuda || user.cuda->part(0) == framework.cuda->part(0) ||
        !extends(user, framework))
      continue;
    report.findings.push_back(
        {.code = Code::toolkit_mismatch,
         .severity = Severity::warning,
         .subject = user.subject(),
         .summary = compose("{} is built with CUDA {}, and extends {}, which is built with CUDA {}",
                            user.label, user.cuda->text(), framework.label, framework.cuda->text()),
         .evidence = {{.text = "says which CUDA it needs", .path = user.cuda_source}},
         .remedies = {
             {compose("install a build of {} for CUDA {}", user.subject(), framework.cuda->part(0))}}});
  }
  const CudaToolkit* compiler = context.installs.compiler();
  if (!context.has_nvidia_gpu() || framework.build == nullptr || framework.build->runtime != "bundled")
    return;
  if (compiler == nullptr || !compiler->version || compiler->version->part(0) == framework.cuda->part(0))
    return;
  report.findings.push_back(
      {.code = Code::toolkit_mismatch,
       .severity = Severity::note,
       .subject = "nvcc",
       .summary = compose(
           "nvcc is {} and {} brings its own CUDA {}: that matters only when an extension is compiled",
           compiler->label(), framework.label, framework.cuda->text())});
}

}  // namespace

void judge_toolkits(const GpuContext& context, const std::vector<CudaUser>& users, Report& report) {
  if (users.empty()) return;
  bool split = false;
  for (const CudaUser& user : users) {
    if (!user.missing.empty()) report_missing(context, user, report);
    split = split || report_split_cublas(context, user, report);
    if (user.framework != nullptr && user.cuda) report_other_lines(context, user, users, report);
  }
  say_what_fits(context, users, report);
}

void judge_compiler_for_gpu(const GpuContext& context, bool is_used, Report& report) {
  const CudaToolkit* toolkit = context.installs.compiler();
  if (toolkit == nullptr || !toolkit->version || !context.has_nvidia_gpu()) return;
  const NvidiaGpu& gpu = context.gpu.nvidia.front();
  const CudaReleases cuda(context.tables, context.driver_system());
  const CudaRelease* release = cuda.find(*toolkit->version);
  if (release == nullptr || !gpu.capability || release->oldest_gpu <= *gpu.capability) return;
  Finding finding{
      .code = Code::gpu_arch_unsupported,
      .severity = is_used ? Severity::error : Severity::warning,
      .confidence = Confidence::likely,
      .subject = "nvcc",
      .summary = compose("{} in {} makes no code for {}", toolkit->label(), toolkit->directory, gpu.label()),
      .effect = "nothing that it compiles runs on this GPU, whatever else is fixed",
      .evidence = {{compose("it needs compute capability {} or newer", release->oldest_gpu.text())}},
      .remedies = {{"use the CPU"}}};
  if (const CudaRelease* last = cuda.last_for_gpu(*gpu.capability)) {
    finding.remedies.front().summary += compose(
        ", or CUDA {}, the last toolkit for this GPU; `stackmend plan` says whether your packages run on "
        "that",
        last->version.text());
  }
  report.findings.push_back(std::move(finding));
}

}  // namespace stackmend
