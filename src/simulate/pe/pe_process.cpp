#include "simulate/pe/pe_process.h"

#include "base/format.h"
#include "base/path.h"
#include "knowledge/windows_facts.h"

namespace stackmend {

std::string completed_dll_name(std::string_view name) {
  if (name.ends_with('.')) return std::string(name.substr(0, name.size() - 1));
  return std::string(name) + (contains(file_name(name), ".") ? "" : ".dll");
}

const LoadedObject* PeProcess::find_loaded(const std::string& name) const {
  const auto found = m_names.find(name);
  return found == m_names.end() ? nullptr : found->second;
}

bool PeProcess::is_assumed_python(const std::string& name) const {
  const std::string version = m_assumes_python ? python_of_dll(name) : "";
  if (version.empty() || m_system.python() == nullptr) return !version.empty();
  const Interpreter& python = m_system.python()->interpreter;
  const std::string flag = python.abi_flags == "t" ? "t" : "";
  return version == python.short_version() + flag || version == compose("{}{}", python.version.part(0), flag);
}

// A runtime, a driver or a toolkit that is installed for the whole machine, whose files are not in view.
bool PeProcess::may_be_installed_unseen(const std::string& name, const LoadedObject* requester) const {
  const DllSupplier* supplier =
      m_system.machine().os == Os::windows ? nullptr : row_for_library(windows_facts().suppliers, name);
  if (supplier == nullptr || !supplier->machine_wide) return false;
  if (requester != nullptr) {
    m_system.note_unknown({compose("whether {} is installed", supplier->name),
                           compose("{} needs its {}, and Windows' own directories are not in view (--root)",
                                   file_name(requester->file().path), name)});
  }
  return true;
}

const LoadedObject* PeProcess::acquire(std::string_view asked, const LoadedObject* requester, Load& load) {
  const std::string spelt = completed_dll_name(asked);
  const std::string name = lower(spelt);
  if (const LoadedObject* loaded = find_loaded(name)) return loaded;
  if (is_assumed_python(name)) return nullptr;
  if (const auto failed = m_failed_names.find(name); failed != m_failed_names.end())
    return map(failed->second->origin, failed->second->parent, load);
  const DllChoice choice = m_system.search(name, load.order);
  const LibraryFile* file = choice.candidate.file;
  if (file != nullptr && m_system.accepts(*file)) return map(choice.candidate, requester, load);
  // An incompatible copy that the search passes over leaves the question as open as none at all.
  const bool is_passed_over = file == nullptr || file->is_sound();
  if (!choice.is_trusted && !m_system.is_supplied(name) &&
      !(is_passed_over && may_be_installed_unseen(name, requester)))
    add_once(load.result.faults, unavailable(spelt, requester, choice.candidate, load.order));
  return nullptr;
}

const LoadedObject* PeProcess::map(const Candidate& origin, const LoadedObject* parent, Load& load) {
  const std::string& path = origin.file->path;
  LoadedObject& object = m_storage.emplace_back(LoadedObject{origin, parent, std::string(parent_path(path))});
  m_objects.push_back(&object);
  m_names.emplace(lower(file_name(path)), &object);
  load.result.objects.push_back(&object);
  if (m_system.is_windows_own(origin)) return &object;
  const PeLibrary& library = as_pe(object.library());
  for (const PeDependency& dependency : library.pe().dependencies) {
    const LoadedObject* provider = dependency.is_delayed ? nullptr : acquire(dependency.name, &object, load);
    if (provider == nullptr) continue;
    object.dependencies.push_back(provider);
    const DllBinding& binding = m_system.bind(library, dependency, as_pe(provider->library()));
    if (!binding.missing.empty())
      add_once(load.result.faults, missing_symbols(object, *provider, binding.missing, load.order));
    for (const std::string_view forwarder : binding.forwarders) follow(forwarder, *provider, load, 0);
  }
  return &object;
}

// The DLL that a forwarder names is loaded only when that export is imported.
void PeProcess::follow(std::string_view forwarder, const LoadedObject& from, Load& load, int depth) {
  constexpr int k_longest_chain = 32;
  const size_t dot = forwarder.rfind('.');
  if (dot == std::string_view::npos || depth > k_longest_chain || m_system.is_windows_own(from.origin))
    return;
  const LoadedObject* provider = acquire(forwarder.substr(0, dot), &from, load);
  if (provider == nullptr || m_system.is_windows_own(provider->origin)) return;
  PeSymbol symbol{forwarder.substr(dot + 1)};
  if (symbol.name.starts_with('#'))
    symbol = {.ordinal = static_cast<uint32_t>(parse_number(symbol.name.substr(1)).value_or(0))};
  const PeExport found = as_pe(provider->library()).pe().find_export(symbol);
  if (!found.exists) add_once(load.result.faults, missing_symbols(from, *provider, {symbol}, load.order));
  if (!found.forwarder.empty()) follow(found.forwarder, *provider, load, depth + 1);
}

LoadResult PeProcess::load(std::string_view name, OpenMode mode) {
  const std::string given = from_windows_path(name);
  if (!contains(given, "/")) {
    Load load{m_system.order_for("", mode.searches_path, m_added), {.mode = mode}};
    acquire(given, nullptr, load);
    return load.result;
  }
  const std::string path =
      m_system.finder().spelling(join_path(m_system.machine().working_directory, completed_dll_name(given)));
  const Candidate origin{&m_system.store().open(path)};
  Load load{m_system.order_for(std::string(parent_path(path)), mode.searches_path, m_added), {.mode = mode}};
  if (!m_system.accepts(*origin.file)) {
    load.result.faults = {
        unavailable(path, nullptr, origin.file->kind == FileKind::absent ? Candidate() : origin, {})};
  } else if (std::none_of(m_objects.begin(), m_objects.end(),
                          [&](auto* each) { return each->file().path == path; })) {
    map(origin, nullptr, load);
  }
  return load.result;
}

LoadResult PeProcess::start(const std::string& program) {
  LoadResult result = load(program, {.searches_path = true});
  // Python loads the DLL of its stable ABI from beside itself before any extension.
  const std::string stable = m_system.finder().find_in(std::string(parent_path(program)), "python3.dll");
  if (m_system.python() != nullptr && !stable.empty()) open(stable, {});
  return result;
}

void PeProcess::roll_back(size_t object_count) {
  for (; m_objects.size() > object_count; m_objects.pop_back()) {
    const std::string name = lower(file_name(m_objects.back()->file().path));
    if (find_loaded(name) == m_objects.back()) m_names.erase(name);
  }
}

LoadResult PeProcess::open(std::string_view name, OpenMode mode, const LoadedObject* /*caller*/) {
  const size_t object_count = m_objects.size();
  LoadResult result = load(name, mode);
  if (!result.succeeded()) roll_back(object_count);
  return result;
}

LoadResult PeProcess::try_open(std::string_view name, OpenMode mode) {
  const size_t object_count = m_objects.size();
  LoadResult result = load(name, mode);
  roll_back(object_count);
  return result;
}

void PeProcess::accept_failure(const LoadResult& result) {
  for (const LoadedObject* object : result.objects)
    m_failed_names.emplace(lower(file_name(object->file().path)), object);
}

void PeProcess::add_directory(const std::string& directory, SearchStep step) {
  const std::string path = m_system.finder().spelling(from_windows_path(directory));
  if (!path.starts_with('/') || !m_system.machine().files.is_directory(path)) return;
  add_once(step == SearchStep::path_variable ? m_added.path : m_added.directories, path);
}

const LoadedObject* PeProcess::provider_of(const LoadedObject& user, std::string_view symbol) const {
  const PeDependency* dependency = as_pe(user.library()).dependency_for(symbol);
  const LoadedObject* provider = dependency != nullptr ? find_loaded(lower(dependency->name)) : nullptr;
  if (provider == nullptr) return nullptr;
  // conda's libiomp5md.dll only forwards to LLVM's libomp.dll.
  const std::string_view forwarder = as_pe(provider->library()).pe().find_export({symbol}).forwarder;
  return forwarder.empty()
             ? provider
             : find_loaded(lower(completed_dll_name(forwarder.substr(0, forwarder.rfind('.')))));
}

}  // namespace stackmend
