// By Microsoft's "Dynamic-link library search order". API sets, loaded modules and known DLLs come first.
// Then:
//   a program:           its directory, System32, Windows, the working directory, PATH
//   Python before 3.8:   the same, with the extension's directory in place of the program's
//   Python from 3.8 on:  the extension's directory, the program's, those of os.add_dll_directory, System32
#include "simulate/pe/pe_system.h"

#include <array>

#include "base/format.h"
#include "base/path.h"
#include "knowledge/windows_facts.h"
#include "simulate/pe/pe_process.h"

namespace stackmend {

PeSystem::PeSystem(const Machine& machine, const LoaderSetup& setup)
    : Loader(Os::windows, machine,
             [](MappedFile file) { return std::make_unique<PeLibrary>(std::move(file)); }),
      m_finder(machine.files),
      m_python(setup.python) {
  if (!setup.program.empty()) {
    m_program_directory = parent_path(setup.program);
    if (const LibraryFile& program = m_store.open(setup.program); program.is_sound())
      m_architecture = program.library->architecture();
  }
  if (m_python != nullptr) m_architecture = m_python->interpreter.architecture;
  if (!machine.given.architecture.empty()) m_architecture = machine.given.architecture;

  if (machine.os == Os::windows) {
    const std::string windows = m_finder.spelling("/Windows");
    if (m_architecture == "i686") m_system_directory = m_finder.find_in(windows, "SysWOW64");
    if (m_system_directory.empty()) m_system_directory = m_finder.find_in(windows, "System32");
    m_has_whole_windows = !m_finder.find_in(m_system_directory, "kernel32.dll").empty();
  }
  // A Unix shell's own directories hold no DLLs, and would only clutter the report.
  for (const std::string& entry : split_windows_list(machine.variable("PATH"))) {
    const std::string directory = m_finder.spelling(join_path(machine.working_directory, entry));
    const Listing listing = machine.files.list(directory).value_or(Listing());
    if (std::any_of(listing.begin(), listing.end(),
                    [](auto& each) { return is_library_name(each.name, Os::windows); }))
      add_once(m_path, directory);
  }
  if (m_python == nullptr) return;
  for (const std::string& prefix : {m_python->interpreter.prefix, m_python->interpreter.base_prefix}) {
    if (prefix.empty() || !machine.files.is_directory(prefix + "/conda-meta")) continue;
    for (const std::string& name : windows_facts().conda_folders) {
      const std::string directory = m_finder.spelling(join_path(prefix, name));
      if (machine.files.is_directory(directory)) add_once(m_conda_directories, directory);
    }
  }
}

std::unique_ptr<NativeProcess> PeSystem::new_process() const { return std::make_unique<PeProcess>(*this); }

bool PeSystem::accepts(const LibraryFile& file) const {
  if (!file.is_sound()) return false;
  const PeFile& pe = as_pe(*file.library).pe();
  // On ARM64 Windows, one file serves both kinds of process.
  return pe.architecture() == m_architecture ||
         (m_architecture == "x86_64" && !pe.section(".a64xrm").empty());
}

DllOrder PeSystem::order_for(const std::string& own_directory, bool searches_path,
                             const AddedDllDirectories& added) const {
  const bool is_old_python =
      m_python != nullptr && python_searches_path(m_python->interpreter.version, false);
  const bool is_standard = searches_path || m_python == nullptr || is_old_python;
  DllOrder order;
  const auto add = [&](const Strings& directories, SearchStep step) {
    for (const std::string& directory : directories) {
      if (!directory.empty() &&
          std::none_of(order.begin(), order.end(), [&](auto& each) { return each.path == directory; }))
        order.push_back({directory, step});
    }
  };
  add({own_directory}, SearchStep::own_directory);
  if (!is_old_python || own_directory.empty()) add({m_program_directory}, SearchStep::program_directory);
  if (!is_standard) {
    add(added.directories, SearchStep::added_directory);
    add(m_conda_directories, SearchStep::conda_directory);
  }
  order.push_back({m_system_directory, SearchStep::default_directory});
  if (is_standard) {
    add({std::string(parent_path(m_system_directory))}, SearchStep::default_directory);
    add({m_machine.working_directory}, SearchStep::working_directory);
    // Code that runs under several Pythons adds its directories in whichever way each heeds.
    if (is_old_python) add(added.directories, SearchStep::added_directory);
  }
  if (is_standard || python_searches_path(m_python->interpreter.version, !m_conda_directories.empty())) {
    add(added.path, SearchStep::added_directory);
    add(m_conda_directories, SearchStep::conda_directory);
    add(m_path, SearchStep::path_variable);
  }
  return order;
}

std::string PeSystem::newer_windows_for(const std::string& name) const {
  const NewerDlls* row = m_machine.given.os_version ? row_for_library(windows_facts().since, name) : nullptr;
  return row != nullptr && m_machine.given.os_version < Version::parse(row->windows) ? row->windows : "";
}

DllChoice PeSystem::search_system(const std::string& name) const {
  const std::string path = m_system_directory.empty() ? "" : m_finder.find_in(m_system_directory, name);
  if (!path.empty()) return {{&m_store.open(path), SearchStep::default_directory}};
  return {.is_trusted = is_known_dll(name) || (!m_has_whole_windows && is_part_of_windows(name))};
}

DllChoice PeSystem::search(const std::string& name, const DllOrder& order) const {
  const bool is_too_new = !newer_windows_for(name).empty();
  if (!is_too_new && (is_api_set(name) || row_for_library(windows_facts().side_by_side, name) != nullptr))
    return {.is_trusted = true};
  if (is_known_dll(name)) return search_system(name);
  Candidate other_cpu;
  for (const DllDirectory& directory : order) {
    if (directory.path == m_system_directory && !is_too_new && search_system(name).is_trusted)
      return {.is_trusted = true};
    const std::string path = directory.path.empty() ? "" : m_finder.find_in(directory.path, name);
    if (path.empty()) continue;
    const Candidate candidate{&m_store.open(path), directory.step};
    if (candidate.file->kind != FileKind::file && candidate.file->kind != FileKind::unreadable) continue;
    // The search goes on only past a DLL of the other width, 32 or 64 bits.
    if (!candidate.file->is_sound() ||
        (candidate.file->library->architecture() == "i686") == (m_architecture == "i686"))
      return {candidate};
    if (other_cpu.file == nullptr) other_cpu = candidate;
  }
  return {other_cpu};
}

std::vector<Candidate> PeSystem::places_for(const std::string& name, const DllOrder& order) const {
  std::vector<Candidate> places;
  for (const DllDirectory& directory : order) {
    if (directory.path.empty()) continue;
    const std::string found = m_finder.find_in(directory.path, name);
    places.push_back(
        {&m_store.open(found.empty() ? join_path(directory.path, name) : found), directory.step});
  }
  return places;
}

const LibraryFile* PeSystem::locate(std::string_view name, const LibraryFile* requester) const {
  const std::string directory(requester != nullptr ? parent_path(requester->path) : "");
  return search(lower(name), order_for(directory, false, {})).candidate.file;
}

bool PeSystem::is_windows_own(const Candidate& candidate) const {
  return candidate.step == SearchStep::default_directory &&
         is_part_of_windows(lower(file_name(candidate.file->path)));
}

const DllBinding& PeSystem::bind(const PeLibrary& user, const PeDependency& dependency,
                                 const PeLibrary& provider) const {
  const std::array<const void*, 2> pair = {&dependency, &provider};
  return m_bindings.get(std::string(reinterpret_cast<const char*>(pair.data()), sizeof pair), [&] {
    DllBinding binding;
    // Wine makes a stub for whatever its own DLLs lack.
    if (contains(provider.bytes().substr(0, 96), "Wine builtin DLL")) return binding;
    for (const PeSymbol& symbol : user.symbols_of(dependency)) {
      const PeExport found = provider.pe().find_export(symbol);
      if (!found.exists) binding.missing.push_back(symbol);
      if (!found.forwarder.empty()) binding.forwarders.push_back(found.forwarder);
    }
    return binding;
  });
}

}  // namespace stackmend
