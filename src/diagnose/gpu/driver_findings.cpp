#include "diagnose/gpu/driver_findings.h"

#include "base/answer_book.h"
#include "base/format.h"
#include "base/path.h"
#include "diagnose/gpu/dropped_gpus.h"
#include "diagnose/gpu/forward_compatibility.h"
#include "knowledge/jetpacks.h"

namespace stackmend {
namespace {

class DriverJudge {
 public:
  DriverJudge(const GpuContext& context, const std::vector<CudaUser>& users, Report& report)
      : m_context(context),
        m_gpu(context.gpu),
        m_users(users),
        m_report(report),
        m_cuda(context.tables, context.driver_system()),
        m_version(m_gpu.driver_version) {}

  void judge() {
    if (!m_context.has_nvidia_gpu()) return judge_without_gpu();
    if (m_gpu.jetson) return judge_jetpack();
    if (m_gpu.driver == GpuMachine::Driver::absent) return report_no_driver();
    if (!(m_gpu.driver == GpuMachine::Driver::given ? is_clear_of_stubs() : is_sound())) return;
    if (!m_version) {
      m_report.unknown.push_back(
          {"whether the driver is new enough", "its version could not be read; give it with --driver"});
      return;
    }
    if (const std::optional<Finding> dropped = driver_dropped_gpu(m_cuda, m_gpu)) add(*dropped);
    if (knows_the_gpu()) judge_age();
  }

 private:
  // A fault of the driver is an error only if something that counts on the GPU is installed.
  bool counts(const CudaUser& user) const {
    return user.package == nullptr || !m_context.is_listed(&UsageRow::optional_gpu_code, user.package->key);
  }

  void add(Finding finding) {
    if (finding.subject.empty()) finding.subject = "driver";
    if (std::none_of(m_users.begin(), m_users.end(), [&](const CudaUser& user) { return counts(user); })) {
      finding.severity = std::max(finding.severity, Severity::warning);
    }
    m_report.findings.push_back(std::move(finding));
  }

  void judge_without_gpu() {
    const std::string& who = m_users.front().label;
    // judge_unused_gpu says what cannot use another maker's GPU.
    if (m_gpu.main_accelerator()) return;
    if (!m_gpu.hidden_nvidia.empty()) {
      add({.code = Code::driver_missing,
           .severity = Severity::warning,
           .summary = compose("CUDA_VISIBLE_DEVICES=\"{}\" hides every GPU from {}",
                              m_context.system.machine().variable("CUDA_VISIBLE_DEVICES"), who),
           .remedies = {{.summary = "unset it, unless that is meant",
                         .actions = {SetVariable{"CUDA_VISIBLE_DEVICES"}}}}});
    } else if (!m_gpu.smi_complaint.empty() && !m_gpu.is_given) {
      m_report.unknown.push_back({"the GPUs", "nvidia-smi says: " + m_gpu.smi_complaint});
    } else if (m_gpu.driver == GpuMachine::Driver::absent) {
      add({.code = Code::driver_missing,
           .severity = Severity::note,
           .summary = compose(
               "{} is built for CUDA, and there is no NVIDIA GPU or driver here{}", who,
               m_gpu.is_container ? "; if the host has a GPU, start the container with --gpus all" : "")});
    } else {
      m_report.unknown.push_back(
          {"whether a GPU can run " + who, "no NVIDIA GPU was found; give one with --gpu"});
      if (m_version) judge_age();
    }
  }

  // A Jetson's driver cannot be changed apart from its system.
  void judge_jetpack() {
    const JetPackRow* jetpack = jetpack_of(m_context.tables, m_gpu);
    const LibraryFile* library = m_context.locate("libcuda.so.1", nullptr);
    const bool is_upgraded =
        library != nullptr && contains(m_context.files().real_path(library->path), "/compat");
    if (jetpack == nullptr || is_upgraded) {
      m_report.unknown.push_back(
          {"which CUDA this Jetson runs",
           is_upgraded ? "its libcuda.so.1 is not JetPack's own"
                       : "its version of L4T is not known; give it with --driver, as in 36.4"});
      return;
    }
    const Version own = *Version::parse(jetpack->cuda);
    for (const CudaUser& user : m_users) {
      if (!user.cuda) continue;
      if (user.cuda->part(0) <= own.part(0)) {
        add_once(m_report.fits, compose("JetPack {} runs CUDA {}", jetpack->name, user.cuda->text()));
      } else if (counts(user)) {
        return add(
            {.code = Code::driver_too_old,
             .confidence = Confidence::likely,
             .subject = user.subject(),
             .summary = compose("JetPack {} has CUDA {}, and {} is built with CUDA {}", jetpack->name,
                                own.text(), user.label, user.cuda->text()),
             .effect =
                 "CUDA does not start: \"CUDA driver version is insufficient for CUDA runtime version\"",
             .remedies = {{"install a build for this JetPack, or a newer JetPack; no desktop driver runs on "
                           "a Jetson"}}});
      }
    }
  }

  void report_no_driver() {
    const NvidiaGpu& gpu = m_gpu.nvidia.front();
    Finding finding{.code = Code::driver_missing,
                    .summary = compose("no NVIDIA driver is loaded for {}", gpu.label()),
                    .effect = compose("{} cannot use the GPU", m_users.front().label)};
    if (is_windows()) finding.evidence.push_back({"System32 has no nvcuda.dll"});
    if (!gpu.kernel_driver.empty())
      finding.evidence.push_back({compose("the {} driver holds the GPU", gpu.kernel_driver)});
    if (!m_gpu.smi_complaint.empty()) finding.evidence.push_back({"nvidia-smi says: " + m_gpu.smi_complaint});
    if (m_gpu.is_given) finding.evidence.push_back({"--driver describes one, as --gpu does the GPU"});
    const auto generation = gpu.capability ? m_cuda.generation_of(*gpu.capability) : std::nullopt;
    const std::string branch =
        generation && generation->last_driver
            ? compose(" ({} is the last branch for this GPU)", generation->last_driver->text())
            : "";
    finding.remedies.push_back(
        {m_gpu.is_wsl   ? "install NVIDIA's driver in Windows, and none inside WSL"
         : is_windows() ? compose("install NVIDIA's driver{}", branch)
                        : compose("install NVIDIA's driver{} with the system's package manager, and reboot; "
                                  "under Secure Boot its module must be signed",
                                  branch)});
    add(finding);
  }

  bool is_windows() const { return m_context.system.os() == Os::windows; }

  bool fail(Finding finding) {
    add(std::move(finding));
    return false;
  }

  // The kernel module is there, or may be. False after a finding.
  bool is_sound() {
    const bool loaded = m_gpu.driver == GpuMachine::Driver::loaded && !is_windows();
    const LibraryFile* library = m_context.locate("libcuda.so.1", nullptr);
    if (m_gpu.is_container && loaded && (!m_gpu.has_device_files || library == nullptr)) {
      return fail(
          {.code = Code::driver_missing,
           .summary = compose("this container was started without its GPU, {}", m_gpu.nvidia.front().name),
           .evidence = {{m_gpu.has_device_files ? "libcuda.so.1 was not mounted into it"
                                                : "/dev/nvidiactl is absent"}},
           .remedies = {
               {"start it with `docker run --gpus all`, which needs the NVIDIA Container Toolkit, and keep "
                "`compute` in NVIDIA_DRIVER_CAPABILITIES"}}});
    }
    // NixOS and its like reach the library by a run path of their own.
    if (library == nullptr && loaded && !m_context.files().is_file("/run/opengl-driver/lib/libcuda.so.1")) {
      return fail({.code = Code::driver_missing,
                   .confidence = Confidence::likely,
                   .summary = compose(
                       "the kernel module of driver {} is loaded, but its libcuda.so.1 cannot be found",
                       m_version->text()),
                   .remedies = {{m_gpu.is_wsl ? "add /usr/lib/wsl/lib to LD_LIBRARY_PATH"
                                              : "install the driver's compute libraries (libcuda1 on Debian, "
                                                "libnvidia-compute on Ubuntu)"}}});
    }
    if (library != nullptr && !is_fit_library(*library)) return false;
    if (m_gpu.smi_complaint.empty()) return true;
    return fail(
        {.code = contains(m_gpu.smi_complaint, "mismatch") ? Code::driver_mismatch : Code::driver_missing,
         .confidence = Confidence::likely,
         .summary = "nvidia-smi cannot use the driver: " + m_gpu.smi_complaint,
         .remedies = {
             {"reboot, or restart the container; if that does not help, install the driver again"}}});
  }

  bool report_stub(const LibraryFile& library) {
    return fail({.code = Code::driver_mismatch,
                 .summary = compose("{} is the toolkit's stub, and is found before the driver's library",
                                    library.path),
                 .effect = "every CUDA call fails with error 34, \"CUDA driver is a stub library\"",
                 .remedies = {{compose("take {} off the library search path; stubs are for linking only",
                                       parent_path(library.path))}}});
  }

  // A described driver replaces whatever library is installed, but a directory of stubs would still come
  // first.
  bool is_clear_of_stubs() {
    const LibraryFile* library = m_context.locate("libcuda.so.1", nullptr);
    return library == nullptr || !contains(library->path, "/stubs/") || report_stub(*library);
  }

  bool is_fit_library(const LibraryFile& library) {
    const std::string real = m_context.files().real_path(library.path);
    const std::optional<Version> version = driver_version_in(real);
    const bool is_numbered = version.has_value();
    // The real library has tens of megabytes. WSL's is a small shim.
    const bool is_tiny = library.size < (1 << 20) && !is_numbered && !contains(real, "/wsl/");
    const auto says_stub = [&] { return contains(library.library->bytes(), "stub"); };
    if (contains(real, "/stubs/") ||
        (is_tiny && ask_if(m_context.files(), library.path, {"calls itself a stub"}, says_stub))) {
      return report_stub(library);
    }
    if (!is_numbered) return true;
    if (m_gpu.is_wsl) {
      return fail(
          {.code = Code::driver_mismatch,
           .confidence = Confidence::likely,
           .summary = compose("{} is a Linux driver's library, which cannot work under WSL", real),
           .remedies = {{"remove the Linux driver packages, so that the one in /usr/lib/wsl/lib is found"}}});
    }
    const std::optional<Version> module = m_gpu.older_module ? m_gpu.older_module : m_version;
    if (!module) return true;
    m_version = version;
    if (version == module) return true;
    const bool is_compat = is_forward_compatibility_library(m_context.files(), real, *module);
    if (is_compat && takes_forward_compatibility()) return true;
    Finding finding{.code = Code::driver_mismatch,
                    .summary = compose("the kernel module is driver {}, and libcuda.so.1 is {}",
                                       module->text(), version->text()),
                    .effect = "CUDA does not start: error 803 or 804",
                    .evidence = {{.text = "the copy that the loader takes", .path = real}},
                    .remedies = {{"reboot, so that the module of the installed driver is loaded"}}};
    if (is_compat)
      finding.evidence.push_back(
          {compose("NVIDIA's forward compatibility does not serve {}", m_gpu.nvidia.front().name)});
    if (contains(real, "/compat")) {
      finding.remedies = {{compose("take {} off the library search path", parent_path(real))}};
    } else if (is_compat) {
      finding.remedies = {{"use an image without the cuda-compat package, or upgrade the host's driver"}};
    }
    return fail(std::move(finding));
  }

  bool takes_forward_compatibility() {
    const NvidiaGpu& gpu = m_gpu.nvidia.front();
    const ForwardCompatibility support = forward_compatibility_of(m_context.tables, gpu);
    if (support == ForwardCompatibility::on_some_models) {
      m_report.unknown.push_back({compose("whether NVIDIA's forward compatibility serves {}", gpu.name),
                                  "it serves GPUs for data centres, and only some for workstations"});
    }
    return support != ForwardCompatibility::unsupported;
  }

  bool knows_the_gpu() {
    const NvidiaGpu& gpu = m_gpu.nvidia.front();
    const auto generation = gpu.capability ? m_cuda.generation_of(*gpu.capability) : std::nullopt;
    const bool is_served = gpu.kernel_driver == "nvidia" && m_gpu.driver == GpuMachine::Driver::loaded;
    if (is_served || !generation || !generation->first_driver ||
        driver_reaches(*m_version, *generation->first_driver))
      return true;
    return fail({.code = Code::driver_too_old,
                 .confidence = Confidence::likely,
                 .summary = compose("driver {} is older than {}", m_version->text(), gpu.label()),
                 .remedies = {{compose("install driver {} or newer", generation->first_driver->text())}}});
  }

  void judge_age() {
    std::optional<Finding> finding;
    Strings fitting;
    for (const CudaUser& user : m_users) {
      if (!user.cuda) {
        m_report.unknown.push_back(
            {"the driver that " + user.label + " needs", "its files do not say which CUDA built them"});
        continue;
      }
      const CudaRelease* release = m_cuda.find(*user.cuda);
      if (release == nullptr) {
        m_report.unknown.push_back(
            {compose("the driver that CUDA {} needs, for {}", user.cuda->text(), user.label),
             "the tables lack that version"});
      } else if (driver_reaches(*m_version, release->driver_floor)) {
        const bool in_full = m_version->part(0) >= release->driver.part(0);
        add_once(fitting,
                 compose("CUDA {}{}", user.cuda->text(), in_full ? "" : " (by minor-version compatibility)"));
      } else {
        if (!finding) finding = too_old(user, *release);
        finding->evidence.push_back(
            {.text = compose("{} is built with CUDA {}", user.label, user.cuda->text()),
             .path = user.cuda_source});
      }
    }
    if (!fitting.empty())
      m_report.fits.push_back(compose("driver {} runs {}", m_version->text(), list_some(fitting)));
    if (!finding) return;
    if (const CudaRelease* newest = m_cuda.newest_for_driver(*m_version)) {
      finding->evidence.push_back({compose("this driver came with CUDA {}", newest->version.text())});
    }
    add(*finding);
  }

  Finding too_old(const CudaUser& user, const CudaRelease& release) const {
    const bool is_optional = !counts(user) || (user.framework == nullptr && user.package != nullptr &&
                                               m_context.packages->is_required_by_another(*user.package));
    return {.code = Code::driver_too_old,
            .severity = is_optional ? Severity::warning : Severity::error,
            .confidence =
                release.row->confirmed && !user.cuda_source.empty() ? Confidence::proven : Confidence::likely,
            .subject = user.subject(),
            .summary = compose("driver {} is too old for {}: CUDA {} needs {} or newer", m_version->text(),
                               user.label, user.cuda->text(), release.driver_floor.text()),
            .effect = "CUDA does not start: \"CUDA driver version is insufficient for CUDA runtime version\"",
            .remedies = {{compose("install driver {} or newer", release.driver_floor.text())}}};
  }

  const GpuContext& m_context;
  const GpuMachine& m_gpu;
  const std::vector<CudaUser>& m_users;
  Report& m_report;
  const CudaReleases m_cuda;
  std::optional<Version> m_version;
};

}  // namespace

void judge_driver(const GpuContext& context, const std::vector<CudaUser>& users, Report& report) {
  if (!users.empty()) DriverJudge(context, users, report).judge();
}

}  // namespace stackmend
