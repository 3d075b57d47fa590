#include "snapshot/snapshot_facts.h"

#include "base/format.h"
#include "base/hash.h"
#include "base/path.h"
#include "knowledge/locations.h"
#include "knowledge/table.h"

namespace stackmend {
namespace {

class FactGatherer {
 public:
  FactGatherer(const Machine& machine, const Target& target) : m_machine(machine), m_target(target) {
    const bool is_shared = target.python && target.python->kind == PythonEnvironment::Kind::installation &&
                           !target.python->interpreter.is_assumed;
    if (target.python && !is_shared) m_prefix = target.python->interpreter.prefix;
    if (!target.python && target.kind != Target::Kind::binary) m_prefix = target.path;
  }

  Snapshot::Facts take() { return std::move(m_facts); }

  void add_system(const PlanMachine& described) {
    add("system", "platform", described.platform_key());
    add("system", "macOS", described.os_version);
    add("system", "glibc", described.libc_version);
    add("system", "OCaml", described.ocaml);
    if (described.os != m_machine.os) return;
    const std::string release = m_machine.files.read_text("/etc/os-release").value_or("");
    add("system", "distribution", replace_all(before(after(release, "PRETTY_NAME="), "\n"), "\"", ""));
    add("system", "kernel", trim(m_machine.files.read("/proc/sys/kernel/osrelease").value_or("")));
    if (!m_machine.is_foreign && m_machine.architecture == "x86_64")
      add("system", "CPU level", compose("x86-64-v{}", m_machine.cpu_level));
  }

  void add_gpu(const GpuMachine& gpu, const CudaInstalls& installs) {
    std::map<std::string, size_t> counts;
    for (const NvidiaGpu& device : gpu.nvidia) ++counts[device.label()];
    for (const NvidiaGpu& device : gpu.hidden_nvidia) ++counts["hidden " + device.label()];
    for (const AmdGpu& device : gpu.amd.visible) ++counts[device.label()];
    for (const AmdGpu& device : gpu.amd.hidden) ++counts["hidden " + device.label()];
    for (const IntelGpu& device : gpu.intel) ++counts[device.name];
    for (const std::string& device : gpu.others) ++counts[device];
    for (const auto& [label, count] : counts) add("gpu", "cards", compose("{} x {}", count, label));
    add("gpu", "driver", gpu.driver_version);
    add("gpu", "kernel module", gpu.older_module);
    if (gpu.jetson) add("gpu", "L4T", gpu.jetson->l4t);
    add("gpu", "nvidia-smi", gpu.smi_complaint);
    if (!gpu.nvidia.empty() && !gpu.is_given) add("gpu", "device files", gpu.has_device_files ? "yes" : "no");
    for (const CudaToolkit& toolkit : installs.toolkits)
      add("cuda", "toolkit", compose("{} in {}", toolkit.label(), toolkit.directory));
    for (const CudnnCopy& copy : installs.cudnn) {
      const std::optional<Version>& version =
          copy.header_version ? copy.header_version : copy.files[0].version;
      add("cuda", "cuDNN", compose("{} in {}", version ? version->text() : "?", copy.library_directory));
    }
    if (installs.host) add("cuda", "host compiler", installs.host->version);
  }

  void add_variables() {
    for (const std::string& name : saved_variable_names()) {
      // An empty CUDA_VISIBLE_DEVICES hides every GPU.
      if (m_machine.variables.contains(name)) m_facts["variable"][name] = portable(m_machine.variable(name));
    }
  }

  void add_python(const PythonEnvironment& environment) {
    const Interpreter& python = environment.interpreter;
    add("python", "version", python.version.text() + (python.abi_flags == "t" ? "t" : ""));
    add("python", "architecture", python.architecture);
    add("python", "installation", python.base_prefix);
    for (const PathEntry& entry : environment.search_path) {
      if (entry.origin != PathEntry::Origin::working_directory &&
          entry.origin != PathEntry::Origin::standard_library)
        add("python", "sys.path", entry.directory);
    }
    for (const Package& package : environment.packages) add_package(package);
  }

  // Python's own libraries are told by its version, and a package's by the package, unless they have changed.
  void add_libraries(const std::set<std::string>& paths) {
    for (const std::string& path : paths) {
      if (!is_library_name(path, m_target.os) || file_name(parent_path(path)) == "lib-dynload") continue;
      const std::string real = m_machine.files.real_path(path);
      const uint64_t size = m_machine.files.status(real).size;
      const auto recorded = m_recorded_sizes.find(real);
      if (recorded != m_recorded_sizes.end() && recorded->second.value_or(size) == size) continue;
      const std::string name(file_name(path));
      const std::string text = portable(compose("{} ({} bytes)", real, size));
      if (!contains(m_facts["library"][name], text)) add("library", name, text);
    }
  }

 private:
  std::string portable(std::string_view text) const {
    if (m_prefix.size() < 2) return std::string(text);
    std::string result;
    for (size_t at = 0; (at = text.find(m_prefix)) != std::string_view::npos;) {
      result += text.substr(0, at);
      text.remove_prefix(at + m_prefix.size());
      const bool is_whole = (result.empty() || contains(":; ", {&result.back(), 1})) &&
                            (text.empty() || contains("/:; ", text.substr(0, 1)));
      result += is_whole ? "$ENV" : m_prefix;
    }
    return result.append(text);
  }

  // A second value for one name is listed after the first.
  void add(const std::string& kind, const std::string& name, std::string_view value) {
    if (value.empty()) return;
    std::string& known = m_facts[kind][name];
    known += (known.empty() ? "" : ", ") + portable(value);
  }

  void add(const std::string& kind, const std::string& name, const std::optional<Version>& version) {
    if (version) add(kind, name, version->text());
  }

  void add_package(const Package& package) {
    Strings libraries;
    for (const RecordedFile& file : package.files) {
      if (!is_library_name(file.path, m_target.os)) continue;
      m_recorded_sizes[file.path] = file.size;
      libraries.push_back(compose("{} {}", relative_path(file.path, package.directory), file.digest));
    }
    if (package.superseded) return;
    const bool is_conda = package.kind == Package::Kind::conda;
    if (!is_conda || !package.twin)
      add("package", package.key, package.version.empty() ? "?" : package.version);
    if (is_conda) return add("build", package.key, package.build);
    if (libraries.empty() || package.twin) return;
    // Two wheels of one version, for CUDA and for the CPU say, differ in their libraries.
    constexpr size_t k_digits = 12;
    std::sort(libraries.begin(), libraries.end());
    add("build", package.key, sha256_of(join(libraries, "\n")).substr(0, k_digits));
  }

  const Machine& m_machine;
  const Target& m_target;
  std::string m_prefix;
  std::map<std::string, std::optional<uint64_t>> m_recorded_sizes;
  Snapshot::Facts m_facts;
};

}  // namespace

Strings saved_variable_names() {
  Strings names = embedded_table("snapshot.toml").list("variables");
  for (const Strings& paths :
       {embedded_table("variables.toml").list("search_paths"), checked_root_variables()})
    names.insert(names.end(), paths.begin(), paths.end());
  return names;
}

Snapshot::Facts gather_snapshot_facts(const Machine& machine, const Target& target,
                                      const PlanMachine& described, const CudaInstalls& installs,
                                      const std::set<std::string>& mapped_files) {
  FactGatherer gatherer(machine, target);
  gatherer.add_system(described);
  gatherer.add_gpu(described.gpu, installs);
  gatherer.add_variables();
  if (target.python) gatherer.add_python(*target.python);
  gatherer.add_libraries(mapped_files);
  return gatherer.take();
}

}  // namespace stackmend
