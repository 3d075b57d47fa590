// By Microsoft's "Dynamic-link library search order". API sets, loaded modules and known DLLs come first.
// Then:
//   a program:           its folder, System32, Windows, the working folder, PATH
//   Python before 3.8:   the same, with the extension's folder in place of the program's
//   Python from 3.8 on:  the extension's folder, the program's, those of os.add_dll_directory, System32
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
    m_program_folder = parent_path(setup.program);
    if (const LibraryFile& program = m_store.open(setup.program); program.is_sound())
      m_architecture = program.library->architecture();
  }
  if (m_python != nullptr) m_architecture = m_python->interpreter.architecture;
  if (!machine.given.architecture.empty()) m_architecture = machine.given.architecture;

  if (machine.os == Os::windows) {
    const std::string windows = m_finder.spelling("/Windows");
    if (m_architecture == "i686") m_system_folder = m_finder.find_in(windows, "SysWOW64");
    if (m_system_folder.empty()) m_system_folder = m_finder.find_in(windows, "System32");
    m_has_whole_windows = !m_finder.find_in(m_system_folder, "kernel32.dll").empty();
  }
  // A Unix shell's own folders hold no DLLs, and would only clutter the report.
  for (const std::string& entry : split_windows_list(machine.variable("PATH"))) {
    const std::string folder = m_finder.spelling(join_path(machine.working_folder, entry));
    const Listing listing = machine.files.list(folder).value_or(Listing());
    if (std::any_of(listing.begin(), listing.end(),
                    [](auto& each) { return is_library_name(each.name, Os::windows); }))
      add_once(m_path, folder);
  }
  if (m_python == nullptr) return;
  for (const std::string& prefix : {m_python->interpreter.prefix, m_python->interpreter.base_prefix}) {
    if (prefix.empty() || !machine.files.is_folder(prefix + "/conda-meta")) continue;
    for (const std::string& name : windows_facts().list("conda_folders")) {
      const std::string folder = m_finder.spelling(join_path(prefix, name));
      if (machine.files.is_folder(folder)) add_once(m_conda_folders, folder);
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

DllOrder PeSystem::order_for(const std::string& own_folder, bool searches_path,
                             const AddedDllFolders& added) const {
  const bool is_old_python =
      m_python != nullptr && python_searches_path(m_python->interpreter.version, false);
  const bool is_standard = searches_path || m_python == nullptr || is_old_python;
  DllOrder order;
  const auto add = [&](const Strings& folders, SearchStep step) {
    for (const std::string& folder : folders) {
      if (!folder.empty() &&
          std::none_of(order.begin(), order.end(), [&](auto& each) { return each.path == folder; }))
        order.push_back({folder, step});
    }
  };
  add({own_folder}, SearchStep::own_folder);
  if (!is_old_python || own_folder.empty()) add({m_program_folder}, SearchStep::program_folder);
  if (!is_standard) {
    add(added.directories, SearchStep::added_folder);
    add(m_conda_folders, SearchStep::conda_folder);
  }
  order.push_back({m_system_folder, SearchStep::default_folder});
  if (is_standard) {
    add({std::string(parent_path(m_system_folder))}, SearchStep::default_folder);
    add({m_machine.working_folder}, SearchStep::working_folder);
    // Code that runs under several Pythons adds its folders in whichever way each heeds.
    if (is_old_python) add(added.directories, SearchStep::added_folder);
  }
  if (is_standard || python_searches_path(m_python->interpreter.version, !m_conda_folders.empty())) {
    add(added.path, SearchStep::added_folder);
    add(m_conda_folders, SearchStep::conda_folder);
    add(m_path, SearchStep::path_variable);
  }
  return order;
}

std::string PeSystem::newer_windows_for(const std::string& name) const {
  const Table* row = m_machine.given.os_version ? windows_row("since", name) : nullptr;
  return row != nullptr && m_machine.given.os_version < Version::parse(row->text("windows"))
             ? row->text("windows")
             : "";
}

DllChoice PeSystem::search_system(const std::string& name) const {
  const std::string path = m_system_folder.empty() ? "" : m_finder.find_in(m_system_folder, name);
  if (!path.empty()) return {{&m_store.open(path), SearchStep::default_folder}};
  return {.is_trusted = is_known_dll(name) || (!m_has_whole_windows && is_part_of_windows(name))};
}

DllChoice PeSystem::search(const std::string& name, const DllOrder& order) const {
  const bool is_too_new = !newer_windows_for(name).empty();
  if (!is_too_new && (is_api_set(name) || windows_row("side_by_side", name) != nullptr))
    return {.is_trusted = true};
  if (is_known_dll(name)) return search_system(name);
  Candidate other_cpu;
  for (const DllFolder& folder : order) {
    if (folder.path == m_system_folder && !is_too_new && search_system(name).is_trusted)
      return {.is_trusted = true};
    const std::string path = folder.path.empty() ? "" : m_finder.find_in(folder.path, name);
    if (path.empty()) continue;
    const Candidate candidate{&m_store.open(path), folder.step};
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
  for (const DllFolder& folder : order) {
    if (folder.path.empty()) continue;
    const std::string found = m_finder.find_in(folder.path, name);
    places.push_back({&m_store.open(found.empty() ? join_path(folder.path, name) : found), folder.step});
  }
  return places;
}

const LibraryFile* PeSystem::locate(std::string_view name, const LibraryFile* requester) const {
  const std::string folder(requester != nullptr ? parent_path(requester->path) : "");
  return search(lower(name), order_for(folder, false, {})).candidate.file;
}

bool PeSystem::is_windows_own(const Candidate& candidate) const {
  return candidate.step == SearchStep::default_folder &&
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
