#include "diagnose/binary_check.h"

#include <set>

#include "base/format.h"
#include "base/path.h"
#include "diagnose/gpu/gpu_check.h"
#include "diagnose/later_faults.h"
#include "knowledge/native_facts.h"
#include "simulate/dyld/macho_library.h"

namespace stackmend {
namespace {

Strings libraries_of(const Machine& machine, const Target& target) {
  const FileView& files = machine.files;
  if (target.kind == Target::Kind::binary) return {target.path};
  const Strings directories =
      target.kind == Target::Kind::opam_switch
          ? Strings{target.path + "/lib/stublibs", target.path + "/lib/ocaml/stublibs"}
          : Strings{target.path};
  Strings paths;
  for (const std::string& directory : directories) {
    for (const DirectoryEntry& entry : files.list(directory).value_or(Listing())) {
      if (is_library_name(entry.name, target.os)) paths.push_back(join_path(directory, entry.name));
      // A program comes first, because it decides the CPU.
      if (target.os == Os::windows && lower(entry.name).ends_with(".exe"))
        paths.insert(paths.begin(), join_path(directory, entry.name));
    }
  }
  if (target.kind != Target::Kind::opam_switch || target.os != Os::macos) return paths;
  // What ocaml-torch is going to be built against: the user's libtorch, or else opam's own.
  for (const std::string& libtorch : {machine.variable("LIBTORCH"), target.path + "/lib/libtorch"}) {
    if (!libtorch.starts_with('/') || !files.is_file(libtorch + "/lib/libtorch.dylib")) continue;
    paths.push_back(normal_path(libtorch + "/lib/libtorch.dylib"));
    break;
  }
  return paths;
}

// `libc.so` and the like are text for the linker.
bool is_linker_script(const LibraryFile& file) {
  if (file.library == nullptr || file.library->bytes().starts_with("\177ELF")) return false;
  const std::string_view start = file.library->bytes().substr(0, 1024);
  return contains(start, "GROUP") || contains(start, "INPUT");
}

class BinaryCheck {
 public:
  BinaryCheck(const Machine& machine, const Target& target)
      : m_target(target),
        m_paths(libraries_of(machine, target)),
        m_loader(make_loader(machine, {target.os, program(machine.files)})) {}

  Causes run(const CheckOptions& options, Report& report) {
    for (const std::string& path : m_paths) {
      const LibraryFile& file = m_store.open(path);
      if (m_target.kind != Target::Kind::binary &&
          (is_linker_script(file) || (file.is_sound() && !file.library->is_native())))
        continue;
      if (file.kind == FileKind::broken_link) {
        report.unknown.push_back({path, "it is a link that leads nowhere"});
      } else if (file.is_sound() && file.library->is_executable() && file.library->own_name().empty()) {
        const std::unique_ptr<NativeProcess> process = m_system.new_process();
        note(process->start(path), path, true);
        add_later_faults(*process);
      } else {
        check_library(path);
      }
    }
    // Only now, since one finding may be about all the files that were met.
    for (const auto& [faults, path, is_program] : m_loads) add(faults, path, is_program);
    report.examined.push_back(
        compose("{}, in the loader's order",
                count_of(m_loaded.size(), compose("{} file", format_name(m_target.os)))));
    report.unknown.push_back(
        {"libraries that are opened at run time", "only running the program would show them"});
    for (const Unknown& each : m_system.unknown()) add_once(report.unknown, each);
    if (options.gpu.valid()) check_gpu(options.gpu.get(), m_target, m_system, m_files, m_causes, report);
    return std::move(m_causes);
  }

 private:
  std::string program(const FileView& files) const {
    const std::string runtime = m_target.path + "/bin/ocamlrun";
    if (files.is_file(runtime)) return runtime;
    return m_target.os == Os::macos ? typical_macho(files, m_paths) : m_paths.empty() ? "" : m_paths.front();
  }

  // Libraries of one directory are used together: a program that links one finds the others, and OCaml loads
  // stubs into the global scope.
  bool load_sibling_for(const LoadFault& fault, NativeProcess& process, std::set<std::string>& tried) const {
    return std::any_of(m_paths.begin(), m_paths.end(), [&](const std::string& path) {
      const LibraryFile& sibling = m_store.open(path);
      const bool helps =
          fault.kind == LoadFault::Kind::not_found
              ? file_name(path) == (fault.name.starts_with("@rpath/") ? file_name(fault.name) : fault.name)
              : fault.kind == LoadFault::Kind::missing_symbol && m_system.accepts(sibling) &&
                    sibling.library->exports(fault.missing.front());
      if (!helps || !tried.insert(path).second) return false;
      const LoadResult result = process.open(path, {.global = true});
      if (!result.succeeded()) process.accept_failure(result);
      return true;
    });
  }

  void check_library(const std::string& path) {
    const std::unique_ptr<NativeProcess> owned = m_system.new_process();
    NativeProcess& process = *owned;
    process.start_without_program();
    for (const PluginHost& host : native_facts().hosts) process.assume_host(host.name);
    std::set<std::string> tried = {path};
    LoadResult result = process.open(path, {});
    const auto is_helped = [&](const LoadFault* fault) { return load_sibling_for(*fault, process, tried); };
    while (std::any_of(result.faults.begin(), result.faults.end(), is_helped))
      result = process.open(path, {});
    note(result, path, false);
    add_later_faults(process);
  }

  void add_later_faults(const NativeProcess& process) {
    for (Cause& cause : describe_later_faults(process, {m_system}, m_seen))
      m_causes.push_back(std::move(cause));
  }

  void note(const LoadResult& result, const std::string& path, bool is_program) {
    for (const LoadedObject* object : result.objects) {
      if (m_loaded.insert(&object->library()).second) m_files.push_back(&object->file());
    }
    m_loads.emplace_back(result.faults, path, is_program);
  }

  void add(const LoadFaults& faults, const std::string& path, bool is_program) {
    const bool is_named = m_target.kind == Target::Kind::binary;
    for (const LoadFault* fault : faults) {
      if (!m_seen.insert(fault).second) continue;
      LoadCause cause = describe_load_fault(*fault, {m_system});
      Finding& finding = cause.finding;
      if (finding.effect.empty())
        finding.effect =
            compose("{} {}", file_name(path), is_program ? "does not start" : "cannot be loaded");
      cause.rank = fault->fails_on_call ? Rank::partial : Rank::fatal;
      cause.failing_imports = {std::string(file_name(path))};
      if (finding.code == Code::driver_missing && !is_named) finding.severity = Severity::note;
      // The program that loads a plug-in may define what the plug-in lacks.
      if (fault->kind == LoadFault::Kind::missing_symbol && !fault->is_provider_certain && !is_program) {
        finding.confidence = Confidence::likely;
        if (m_target.kind == Target::Kind::library_directory) finding.severity = Severity::warning;
      }
      m_causes.push_back(std::move(cause));
    }
  }

  const Target& m_target;
  Strings m_paths;
  std::unique_ptr<const Loader> m_loader;
  const Loader& m_system = *m_loader;
  const LibraryStore& m_store = m_system.store();
  std::set<const Library*> m_loaded;
  std::vector<const LibraryFile*> m_files;
  std::vector<std::tuple<LoadFaults, std::string, bool>> m_loads;
  std::set<const LoadFault*> m_seen;
  Causes m_causes;
};

}  // namespace

Causes check_binaries(const Machine& machine, const Target& target, const CheckOptions& options,
                      Report& report) {
  return merge_by_key(BinaryCheck(machine, target).run(options, report));
}

}  // namespace stackmend
