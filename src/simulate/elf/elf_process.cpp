#include "simulate/elf/elf_process.h"

#include <map>

#include "base/path.h"
#include "knowledge/native_facts.h"
#include "knowledge/wheel_facts.h"
#include "simulate/elf/fault_analysis.h"

namespace stackmend {
namespace {

bool is_part_of_musl(std::string_view name) {
  return contains(name, ".") &&
         is_one_of(before(name, "."), {"libc", "libpthread", "librt", "libm", "libdl", "libutil", "libxnet"});
}

bool reaches_a_hole(const LoadedObject& root) {
  std::vector<const LoadedObject*> closure = {&root};
  for (size_t i = 0; i < closure.size(); ++i) {
    if (closure[i]->lacks_dependency) return true;
    for (const LoadedObject* dependency : closure[i]->dependencies) add_once(closure, dependency);
  }
  return false;
}

bool lacks_version(const ElfFile& provider, std::string_view version) {
  // A library without any versions satisfies every one.
  return !provider.defined_versions.empty() && !includes(provider.defined_versions, version);
}

}  // namespace

void ElfProcess::add_name(std::string_view name, const LoadedObject* object) {
  if (!name.empty() && m_names.emplace(name, object).second) m_name_order.emplace_back(name);
}

void ElfProcess::roll_back(Checkpoint checkpoint) {
  m_objects.resize(checkpoint.objects);
  for (; m_name_order.size() > checkpoint.names; m_name_order.pop_back()) m_names.erase(m_name_order.back());
}

LoadedObject* ElfProcess::add_object(const Candidate& origin, const LoadedObject* parent,
                                     LoadResult& result) {
  LoadedObject* object =
      &m_storage.emplace_back(LoadedObject{origin, parent, std::string(parent_path(origin.file->path))});
  m_objects.push_back(object);
  m_unexpanded.push_back(object);
  result.objects.push_back(object);
  if (m_system.c_library() == CLibrary::glibc) add_name(elf_of(*object).soname, object);
  return object;
}

const LoadedObject* ElfProcess::acquire(std::string_view name, const LoadedObject* requester,
                                        const LoadedObject* caller, LoadResult& result) {
  const bool musl = m_system.c_library() == CLibrary::musl;
  if (musl && m_loader != nullptr && is_part_of_musl(name)) return m_loader;
  if (const auto known = m_names.find(std::string(name)); known != m_names.end()) return known->second;

  Candidate chosen;
  m_system.search(name, requester != nullptr ? requester : caller, m_program,
                  [&](const Candidate& candidate) {
                    if (m_system.stops_at(*candidate.file)) chosen = candidate;
                    return chosen.file != nullptr;
                  });
  const LoadedObject* parent = requester;
  if (const auto failed = m_failed_names.find(std::string(name)); failed != m_failed_names.end()) {
    chosen = failed->second->origin;
    parent = failed->second->parent;
  }
  if (chosen.file == nullptr && m_system.is_supplied(name)) return nullptr;
  if (chosen.file == nullptr || !m_system.accepts(*chosen.file)) {
    add_once(result.faults, FaultAnalysis(m_system, m_program).unavailable(name, requester, caller));
    return nullptr;
  }
  const auto same_file = std::find_if(m_objects.begin(), m_objects.end(),
                                      [&](auto* each) { return &each->library() == chosen.file->library; });
  const LoadedObject* object = same_file != m_objects.end() ? *same_file : add_object(chosen, parent, result);
  if (!contains(name, "/") || (!musl && name.starts_with('/'))) add_name(name, object);
  return object;
}

// Breadth first. Returns the roots and all that they need, in the order in which symbols are looked up.
ElfProcess::Scope ElfProcess::load_dependencies(Scope group, LoadResult& result) {
  for (; !m_unexpanded.empty(); m_unexpanded.pop_front()) {
    LoadedObject& object = *m_unexpanded.front();
    for (const std::string_view name : elf_of(object).needed) {
      const LoadedObject* dependency = acquire(name, &object, nullptr, result);
      if (dependency != nullptr) object.dependencies.push_back(dependency);
      object.lacks_dependency |=
          dependency == nullptr && !(m_system.has_supplier() && is_linux_runtime(name));
    }
  }
  for (size_t i = 0; i < group.size(); ++i) {
    for (const LoadedObject* dependency : group[i]->dependencies) add_once(group, dependency);
  }
  return group;
}

void ElfProcess::check_versions(const LoadedObject& object, LoadResult& result) const {
  std::map<std::string_view, std::pair<const LoadedObject*, Strings>> missing;
  for (const ElfVersionNeed& need : elf_of(object).version_needs) {
    const auto provider = m_names.find(std::string(need.library));
    if (need.weak || provider == m_names.end() || !lacks_version(elf_of(*provider->second), need.version))
      continue;
    missing[need.library].first = provider->second;
    missing[need.library].second.emplace_back(need.version);
  }
  for (const auto& [name, lack] : missing) {
    add_once(result.faults,
             FaultAnalysis(m_system, m_program).missing_versions(object, name, *lack.first, lack.second));
  }
}

// Whether a library that is taken on trust may define the symbol.
bool ElfProcess::may_be_unseen(const ElfImport& import, const LoadedObject& user, const Scope& group) const {
  if (!import.version_library.empty()) return !m_names.contains(std::string(import.version_library));
  const auto has_hole = [](const LoadedObject* each) { return each->lacks_dependency; };
  return !includes(elf_of(user).needed, "libc.so.6") || may_be_underlinked(import.name) ||
         std::any_of(group.begin(), group.end(), has_hole) ||
         std::any_of(m_global.begin(), m_global.end(), has_hole);
}

void ElfProcess::check_symbols(const LoadedObject& object, const Scope& group, bool is_incomplete,
                               LoadResult& result) const {
  // Keyed by the library that a version names, or by the runtime that a symbol belongs to, and by whether it
  // can wait.
  std::map<std::pair<std::string_view, bool>, std::vector<const ElfImport*>> missing;
  const bool glibc = m_system.c_library() == CLibrary::glibc;
  for (const ElfImport& import : m_system.foreign_imports(object)) {
    const auto defines = [&](const LoadedObject* each) {
      return each != &object && m_system.defines(elf_of(*each), import);
    };
    if (std::any_of(m_global.begin(), m_global.end(), defines) ||
        std::any_of(group.begin(), group.end(), defines) ||
        std::any_of(m_failed_global.begin(), m_failed_global.end(), defines)) {
      continue;
    }
    const std::string_view host = host_supplying(import.name);
    const ElfBinding binding =
        includes(m_hosts, host) ? ElfBinding::never : as_elf(object.library()).binding_of(import);
    if (binding == ElfBinding::never || (m_system.has_supplier() && may_be_unseen(import, object, group)))
      continue;
    const bool can_wait = binding == ElfBinding::on_call && result.mode.lazy && !elf_of(object).binds_now;
    missing[{glibc && !import.version_library.empty() ? import.version_library : host, can_wait}].push_back(
        &import);
  }
  for (auto& [key, symbols] : missing) {
    const auto named = m_names.find(std::string(key.first));
    const LoadedObject* provider = named != m_names.end() ? named->second : nullptr;
    if (provider != nullptr)
      std::erase_if(symbols, [&](auto* each) { return lacks_version(elf_of(*provider), each->version); });
    // A library that could not be loaded may be the one that has them.
    if (symbols.empty() || (provider == nullptr && is_incomplete && reaches_a_hole(object))) continue;
    const LoadFault* fault =
        FaultAnalysis(m_system, m_program).missing_symbols(object, provider, symbols, key.second);
    if (!is_incomplete || fault->is_provider_certain) add_once(result.faults, fault);
  }
}

void ElfProcess::bind(const Scope& group, LoadResult& result) {
  const bool is_incomplete = !result.faults.empty();
  const auto shared_group = std::make_shared<const Scope>(group);
  for (const LoadedObject* object : result.objects) {
    m_scopes[object] = {m_global.size(), shared_group};
    if (m_system.c_library() == CLibrary::glibc) check_versions(*object, result);
  }
  // The loader relocates dependencies before their users.
  for (auto object = result.objects.rbegin(); object != result.objects.rend(); ++object) {
    check_symbols(**object, group, is_incomplete, result);
  }
}

LoadResult ElfProcess::start(const std::string& program) {
  const FileView& files = m_system.machine().files;
  const bool glibc = m_system.c_library() == CLibrary::glibc;
  LoadResult result{
      .mode = {.global = true, .lazy = glibc && m_system.machine().variable("LD_BIND_NOW").empty()}};
  m_program = acquire(m_system.real_path(program), nullptr, nullptr, result);
  if (m_program == nullptr) return result;
  if (!elf_of(*m_program).interpreter.empty())
    m_loader = acquire(elf_of(*m_program).interpreter, m_program, nullptr, result);

  Scope roots = {m_program};
  const std::string preloads = m_system.machine().variable("LD_PRELOAD") + " " +
                               (glibc ? files.read("/etc/ld.so.preload").value_or("") : "");
  const std::string names = replace_all(preloads, ":", " ");
  for (const std::string_view name : split_words(names)) {
    // The loader only warns of a preload that it cannot open.
    const LoadFaults before_preload = result.faults;
    if (const LoadedObject* preload = acquire(name, m_program, nullptr, result)) roots.push_back(preload);
    result.faults = before_preload;
  }
  const Scope group = load_dependencies(roots, result);
  bind(group, result);
  m_global = group;
  return result;
}

void ElfProcess::start_without_program() {
  if (m_system.c_library() == CLibrary::glibc) {
    for (const std::string_view name : {"libc.so.6", "libm.so.6", "libpthread.so.0", "libdl.so.2"})
      open(name, {.global = true});
  } else {
    for (const std::string& path : m_system.machine().files.glob("/lib/ld-musl-*"))
      open(path, {.global = true});
    if (!m_objects.empty()) m_loader = m_objects.front();
  }
}

ElfProcess::Scope ElfProcess::load(std::string_view name, const LoadedObject* caller, LoadResult& result) {
  const LoadedObject* root = acquire(name, nullptr, caller, result);
  if (root == nullptr) return {};
  Scope group = load_dependencies({root}, result);
  bind(group, result);
  const auto wants_executable_stack = [](const LoadedObject* object) {
    return elf_of(*object).wants_executable_stack;
  };
  const auto culprit = std::find_if(result.objects.begin(), result.objects.end(), wants_executable_stack);
  if (culprit != result.objects.end() &&
      std::none_of(m_global.begin(), m_global.end(), wants_executable_stack) &&
      m_system.refuses_executable_stack()) {
    result.faults.push_back(FaultAnalysis(m_system, m_program).executable_stack(**culprit));
  }
  return group;
}

LoadResult ElfProcess::open(std::string_view name, OpenMode mode, const LoadedObject* caller) {
  const Checkpoint before_load = checkpoint();
  LoadResult result{.mode = mode};
  const Scope group = load(name, caller, result);
  if (!result.succeeded()) {
    roll_back(before_load);
  } else if (mode.global) {
    for (const LoadedObject* object : group) add_once(m_global, object);
  }
  return result;
}

LoadResult ElfProcess::try_open(std::string_view name, OpenMode mode) {
  const Checkpoint before_load = checkpoint();
  LoadResult result{.mode = mode};
  load(name, nullptr, result);
  roll_back(before_load);
  return result;
}

void ElfProcess::accept_failure(const LoadResult& result) {
  for (const LoadedObject* object : result.objects) {
    if (!elf_of(*object).soname.empty()) m_failed_names.emplace(elf_of(*object).soname, object);
    if (result.mode.global) m_failed_global.push_back(object);
  }
}

const LoadedObject* ElfProcess::provider_of(const LoadedObject& user, std::string_view symbol) const {
  const std::optional<ElfImport> import = elf_of(user).find_import(symbol);
  if (!import) return nullptr;
  const BindingScope& scope = m_scopes.at(&user);
  Scope order(m_global.begin(), m_global.begin() + static_cast<long>(scope.global_size));
  order.insert(order.end(), scope.group->begin(), scope.group->end());
  const auto found = std::find_if(order.begin(), order.end(),
                                  [&](auto* each) { return m_system.defines(elf_of(*each), *import); });
  return found == order.end() ? nullptr : *found;
}

}  // namespace stackmend
