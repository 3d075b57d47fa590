// The part of PeProcess that describes a fault while the process which explains it is still there.
#include "base/format.h"
#include "base/path.h"
#include "knowledge/windows_facts.h"
#include "simulate/pe/pe_process.h"

namespace stackmend {

const LoadFault* PeProcess::unavailable(std::string_view name, const LoadedObject* requester,
                                        const Candidate& found, const DllOrder& order,
                                        bool is_delayed) const {
  const std::string key =
      compose("file {} {} {} {}", name, requester != nullptr ? requester->file().path : "",
              found.file != nullptr ? found.file->path : "", is_delayed);
  return m_system.intern(key, [&] {
    LoadFault fault =
        fault_of(found.file != nullptr ? LoadFault::Kind::unfit_file : LoadFault::Kind::not_found, requester);
    fault.name = name;
    fault.provider = found;
    fault.fails_on_call = is_delayed;
    fault.search = m_system.places_for(fault.name, order);
    for (const Candidate& place : fault.search) {
      if (fault.fitting_copy.file == nullptr && m_system.accepts(*place.file)) fault.fitting_copy = place;
    }
    const std::string release = found.file == nullptr ? m_system.newer_windows_for(lower(name)) : "";
    if (!release.empty()) fault.missing = {release};
    return fault;
  });
}

void PeProcess::blame(LoadFault& fault, const LoadedObject& provider, const DllOrder& order,
                      const std::function<bool(const PeFile&)>& fits) const {
  fault.name = file_name(provider.file().path);
  fault.provider = provider.origin;
  fault.is_provider_certain = true;
  fault.search = m_system.places_for(fault.name, order);
  const LibraryFile* first_found = nullptr;
  for (const Candidate& place : fault.search) {
    if (!m_system.accepts(*place.file)) continue;
    if (first_found == nullptr) first_found = place.file;
    if (fault.fitting_copy.file == nullptr && fits(as_pe(*place.file->library).pe()))
      fault.fitting_copy = place;
  }
  if (first_found != nullptr && first_found->library == &provider.library()) return;
  const LoadedObject* opened = &provider;
  while (opened->parent != nullptr) opened = opened->parent;
  fault.loaded_for = opened->file().path;
}

const LoadFault* PeProcess::missing_symbols(const LoadedObject& requester, const LoadedObject& provider,
                                            const std::vector<PeSymbol>& symbols, const DllOrder& order,
                                            bool is_delayed) const {
  const std::string key = compose("symbol {} {} {} {}", symbols.front().label(), requester.file().path,
                                  provider.file().path, is_delayed);
  return m_system.intern(key, [&] {
    LoadFault fault = fault_of(LoadFault::Kind::missing_symbol, &requester);
    fault.fails_on_call = is_delayed;
    for (const PeSymbol& symbol : symbols) fault.missing.push_back(symbol.label());
    blame(fault, provider, order, [&](const PeFile& copy) {
      return std::all_of(symbols.begin(), symbols.end(),
                         [&](auto& each) { return copy.find_export(each).exists; });
    });
    return fault;
  });
}

// The first call loads such a DLL, in the standard order. By then the program may have loaded it, or widened
// the search, so the directory of its user counts too.
const LoadFault* PeProcess::delay_load_fault(const LoadedObject& user, const PeDependency& dependency) const {
  const std::string name = lower(completed_dll_name(dependency.name));
  // Programs delay the parts of Windows that may be absent, and look before they call.
  if (is_api_set(name) || is_part_of_windows(name) || is_assumed_python(name)) return nullptr;
  const DllOrder order = m_system.order_for(user.directory, true, m_added);
  const LoadedObject* loaded = find_loaded(name);
  const DllChoice choice = loaded != nullptr ? DllChoice{loaded->origin} : m_system.search(name, order);
  const LibraryFile* file = choice.candidate.file;
  if (choice.is_trusted || (file == nullptr && may_be_installed_unseen(name, nullptr))) return nullptr;
  if (file == nullptr || !m_system.accepts(*file))
    return unavailable(dependency.name, &user, choice.candidate, order, true);
  const DllBinding& binding = m_system.bind(as_pe(user.library()), dependency, as_pe(*file->library));
  if (binding.missing.empty()) return nullptr;
  return missing_symbols(user, loaded != nullptr ? *loaded : LoadedObject{choice.candidate, &user},
                         binding.missing, order, true);
}

// An old runtime has every export that the user names, and crashes on its data all the same.
const LoadFault* PeProcess::old_runtime_fault(const LoadedObject& user) const {
  const PeLibrary& library = as_pe(user.library());
  for (const RuntimeBreak& rule : windows_facts().runtime_breaks) {
    const LoadedObject* runtime = find_loaded(rule.library);
    if (runtime == nullptr || !includes(user.dependencies, runtime)) continue;
    const Version needed = Version::parse(rule.version).value_or(Version());
    const auto [major, minor] = library.pe().linker_version;
    const std::optional<Version> offered = as_pe(runtime->library()).pe().file_version();
    if (major != needed.part(0) || minor < needed.part(1) || !offered || offered >= needed ||
        !library.imports(rule.imports) || library.imports(rule.unless_imports))
      continue;
    return m_system.intern(compose("runtime {} {}", user.file().path, runtime->file().path), [&] {
      LoadFault fault = fault_of(LoadFault::Kind::missing_version, &user);
      fault.fails_on_call = true;
      fault.missing = {needed.text()};
      fault.offered_versions = {offered->text()};
      blame(fault, *runtime, m_system.order_for(user.directory, false, m_added),
            [&](const PeFile& copy) { return copy.file_version() >= needed; });
      return fault;
    });
  }
  return nullptr;
}

LoadFaults PeProcess::later_faults() const {
  LoadFaults faults;
  for (const LoadedObject* object : m_objects) {
    if (object->origin.step == SearchStep::default_directory) continue;
    faults.push_back(old_runtime_fault(*object));
    for (const PeDependency& dependency : as_pe(object->library()).pe().dependencies) {
      if (dependency.is_delayed) faults.push_back(delay_load_fault(*object, dependency));
    }
  }
  std::erase(faults, nullptr);
  return faults;
}

}  // namespace stackmend
