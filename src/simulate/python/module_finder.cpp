// For each directory in turn: a package (a directory with an __init__), an extension, source, bytecode. A
// directory without an __init__ is a portion of a namespace package, which loses to any real module further
// on.
#include "simulate/python/module_finder.h"

#include <memory_resource>

#include "base/answer_book.h"
#include "base/path.h"
#include "knowledge/python_facts.h"
#include "simulate/python/summary_text.h"

namespace stackmend::python {
namespace {

bool is_identifier(std::string_view name) {
  return !name.empty() && !is_digit(name[0]) && std::all_of(name.begin(), name.end(), is_word_character);
}

}  // namespace

ModuleFinder::ModuleFinder(const Machine& machine, const PythonEnvironment& environment)
    : m_environment(environment),
      m_runtime{machine, environment.interpreter},
      m_suffixes(environment.interpreter.extension_suffixes) {
  m_suffixes.insert(m_suffixes.end(), {".py", ".pyc"});
}

const std::optional<Listing>& ModuleFinder::listing(const std::string& directory) const {
  return m_listings.get(directory, [&] { return files().list(directory); });
}

std::string_view ModuleFinder::extension_name(std::string_view file) const {
  for (const std::string& suffix : m_environment.interpreter.extension_suffixes) {
    if (!file.ends_with(suffix)) continue;
    const std::string_view name = file.substr(0, file.size() - suffix.size());
    if (is_identifier(name)) return name;
  }
  return {};
}

Strings ModuleFinder::module_names_in(const std::string& directory) const {
  Strings names;
  if (!listing(directory)) return names;
  for (const DirectoryEntry& entry : *listing(directory)) {
    const std::string_view name = entry.kind == FileKind::directory ? entry.name
                                  : entry.name.ends_with(".py")
                                      ? std::string_view(entry.name).substr(0, entry.name.size() - 3)
                                      : extension_name(entry.name);
    if (is_identifier(name) && !name.starts_with("__") && (names.empty() || names.back() != name))
      names.emplace_back(name);
  }
  return names;
}

// Returns whether the search is over. A namespace portion is only added to the module's directories.
bool ModuleFinder::find_in_directory(const std::string& directory, std::string_view name,
                                     Module& module) const {
  const auto find_file = [&](const std::string& in, std::string_view stem) {
    const std::optional<Listing>& entries = listing(in);
    if (!entries) return false;
    const std::string dotted = std::string(stem) + ".";
    const auto first = std::partition_point(entries->begin(), entries->end(),
                                            [&](const DirectoryEntry& each) { return each.name < dotted; });
    const auto last = std::find_if_not(
        first, entries->end(), [&](const DirectoryEntry& each) { return each.name.starts_with(dotted); });
    for (const std::string& suffix : m_suffixes) {
      const auto entry = std::find_if(first, last, [&](const DirectoryEntry& each) {
        return each.kind == FileKind::file && std::string_view(each.name).substr(stem.size()) == suffix;
      });
      if (entry == last) continue;
      if (suffix == ".py") module.number = m_source_count++;
      module.kind = suffix == ".py"    ? Module::Kind::source
                    : suffix == ".pyc" ? Module::Kind::opaque
                                       : Module::Kind::extension;
      module.path = join_path(in, entry->name);
      return true;
    }
    return false;
  };
  const std::optional<Listing>& entries = listing(directory);
  if (!entries) {
    // A zip's directory holds its members' names as plain text.
    const std::optional<MappedFile> zip = files().map(directory);
    const bool holds_it = zip && ask_if(files(), directory, {"holds", name}, [&] {
                            return contains(zip->bytes, std::string(name) + "/") ||
                                   contains(zip->bytes, std::string(name) + ".py");
                          });
    if (holds_it || (!zip && module.parent != nullptr)) module.kind = Module::Kind::opaque;
    return module.kind == Module::Kind::opaque;
  }
  const DirectoryEntry* entry = find_entry(*entries, name);
  const std::string inner =
      entry != nullptr && entry->kind == FileKind::directory ? join_path(directory, name) : "";
  if (!inner.empty() && (!listing(inner) || find_file(inner, "__init__"))) {
    if (!listing(inner)) module.kind = Module::Kind::opaque;
    module.directories = {inner};
    return true;
  }
  if (find_file(directory, name)) {
    module.directories.clear();
    return true;
  }
  if (!inner.empty() && !m_environment.interpreter.is_python2()) module.directories.push_back(inner);
  return false;
}

bool ModuleFinder::is_built_in(const std::string& name) const {
  return includes(m_environment.interpreter.builtin_modules, name) ||
         includes(python_facts().core_modules, name);
}

// Whether a module that a .pth file imports has the name in its source, and so may serve it through a hook.
bool ModuleFinder::is_hooked(const std::string& name, bool by_editable_install) const {
  for (const std::string& hook : m_environment.startup_modules) {
    if (by_editable_install && !contains(hook, "editable")) continue;
    const std::string& source = m_hook_sources.get(hook, [&] {
      Module module;
      for (const PathEntry& entry : m_environment.search_path) {
        if (find_in_directory(entry.directory, before(hook, "."), module)) break;
      }
      return ask_text(files(), module.path, {"quoted names"}, [&] {
        return quoted_names_in(files().read(module.path).value_or(""), is_being_recorded(files()));
      });
    });
    if (contains(source, "'" + name + "'") || contains(source, "\"" + name + "\"") ||
        contains(source, quoted_name_digest(name)))
      return true;
  }
  return false;
}

bool ModuleFinder::find_mapped(Module& module) const {
  const auto mapped = m_environment.mapped_modules.find(module.name);
  if (mapped == m_environment.mapped_modules.end()) {
    const auto inner = m_environment.mapped_modules.lower_bound(module.name + ".");
    const bool holds_mapped =
        inner != m_environment.mapped_modules.end() && inner->first.starts_with(module.name + ".");
    if (holds_mapped) module.kind = Module::Kind::namespace_package;
    return holds_mapped;
  }
  const std::string directory(parent_path(mapped->second));
  return listing(directory) && find_in_directory(directory, file_name(mapped->second), module);
}

Module ModuleFinder::find_top_level(const std::string& name, const PathEntry* skipped) const {
  Module module{.name = name};
  const auto opaque = [&] { return Module{.kind = Module::Kind::opaque, .name = name}; };
  if (is_built_in(name) || is_hooked(name, true)) return opaque();
  const bool precedes_working_directory = includes(python_facts().startup_modules, name);
  for (const PathEntry& entry : m_environment.search_path) {
    if (&entry == skipped ||
        (precedes_working_directory && entry.origin == PathEntry::Origin::working_directory))
      continue;
    const size_t portions = module.directories.size();
    const bool found = find_in_directory(entry.directory, name, module);
    if (found || module.directories.size() > portions) module.entry = &entry;
    if (found) return module;
  }
  if (Module mapped{.name = name}; find_mapped(mapped) && mapped.kind != Module::Kind::namespace_package)
    return mapped;
  if (find_mapped(module) || module.is_package()) module.kind = Module::Kind::namespace_package;
  if (module.exists()) return module;
  const bool may_be_built_in = m_environment.interpreter.builtin_modules.empty() &&
                               includes(python_facts().c_modules, name) &&
                               !is_for_other_system(name, m_environment.interpreter.os);
  return may_be_built_in || is_hooked(name, false) ? opaque() : module;
}

Module ModuleFinder::find_behind(const std::string& name, const PathEntry& hidden_by) const {
  return find_top_level(name, &hidden_by);
}

const Module& ModuleFinder::find_child(const Module& parent, std::string_view name) const {
  std::array<char, 256> room;
  std::pmr::monotonic_buffer_resource memory(room.data(), room.size());
  std::pmr::string full(&memory);
  full.reserve(parent.name.size() + name.size() + 1);
  return find(full.append(parent.name).append(".").append(name));
}

const Module& ModuleFinder::find(std::string_view dotted_name) const {
  return m_modules.get(dotted_name, [&] {
    const std::string name(dotted_name);
    constexpr long k_deepest = 64;
    const size_t dot = name.rfind('.');
    if (std::count(name.begin(), name.end(), '.') > k_deepest)
      return Module{.kind = Module::Kind::opaque, .name = name};
    if (dot == std::string::npos) {
      for (const ImportShim& shim : python_facts().shims) {
        if (shim.module == name && find(shim.hook).exists())
          return Module{.kind = Module::Kind::opaque, .name = name};
      }
      return find_top_level(name, nullptr);
    }
    const Module& parent = find(dotted_name.substr(0, dot));
    Module module{.name = name, .parent = &parent, .entry = parent.entry};
    if (parent.kind == Module::Kind::opaque && !parent.is_package()) module.kind = Module::Kind::opaque;
    for (const std::string& directory : parent.directories) {
      if (!find_in_directory(directory, module.last_name(), module)) continue;
      // The portions of a namespace package lie in different entries.
      for (const PathEntry& entry : m_environment.search_path) {
        if (parent.kind == Module::Kind::namespace_package && parent_path(directory) == entry.directory)
          module.entry = &entry;
      }
      return module;
    }
    if (!find_mapped(module) && module.is_package()) module.kind = Module::Kind::namespace_package;
    return module;
  });
}

void ModuleFinder::note_size(const Module& module, uint64_t size) const {
  const std::lock_guard lock(m_read_mutex);
  m_sizes_read.emplace_back(&module, size);
}

void ModuleFinder::for_each_source_read(
    const std::function<void(const std::string&, uint64_t)>& visit) const {
  const std::lock_guard lock(m_read_mutex);
  for (const auto& [module, size] : m_sizes_read) visit(module->path, size);
}

const ModuleSummary& ModuleFinder::summary_of(const Module& module) const {
  static const ModuleSummary unread{.space = {.is_open = true}};
  if (module.kind != Module::Kind::source) return unread;
  const auto read_and_summarise = [&] {
    thread_local std::string buffer;
    const std::optional<std::string_view> source = files().read_into(module.path, buffer);
    if (!source) return ModuleSummary{.space = {.is_open = true}, .is_unreadable = true};
    note_size(module, source->size());
    const std::string_view text = source->substr(source->starts_with("\xEF\xBB\xBF") ? 3 : 0);
    return summarise_module(text, {module.name, module.path, module.is_package()}, m_runtime);
  };
  return m_summaries.get(module.number, [&] {
    return ask(files(), module.path, {"plan of", module.name}, read_and_summarise, summary_text,
               summary_from_text);
  });
}

}  // namespace stackmend::python
