#include "simulate/python/name_resolver.h"

#include "base/answer_book.h"
#include "base/path.h"

namespace stackmend::python {

NameState NameResolver::state_of(const Module& module, const std::string& name) const {
  if (name.starts_with("__") && !name.starts_with("__version")) return NameState::unknown;
  if (module.kind == Module::Kind::opaque && !module.is_package()) return NameState::unknown;
  if (module.kind == Module::Kind::source && m_finder.summary_of(module).space.binds(name))
    return NameState::bound;
  return m_states.get(module.name + " " + name, [&] {
    std::vector<const Module*> visited;
    const NameState state = look_up(module, name, visited);
    if (state == NameState::missing && module.parent != nullptr && main_extension_has(module, name))
      return NameState::unknown;
    if (state == NameState::missing && may_be_handed_to_helper(module, name)) return NameState::unknown;
    if (state != NameState::unknown) return state;
    if (history_lacks(module, name)) return NameState::missing;
    return listing_lacks(module, name) ? NameState::likely_missing : state;
  });
}

// anyio.abc gives a table of old names to a function, which puts them into its caller's globals.
bool NameResolver::may_be_handed_to_helper(const Module& module, const std::string& name) const {
  if (module.kind != Module::Kind::source || includes(m_finder.summary_of(module).space.tombstones, name) ||
      history_lacks(module, name))
    return false;
  return ask_if(m_finder.files(), module.path, {"has the key", name, /*is_detail=*/true}, [&] {
    const std::string source = m_finder.files().read(module.path).value_or("");
    return !contains(source, "def __getattr__") &&
           (contains(source, "\"" + name + "\":") || contains(source, "'" + name + "':"));
  });
}

bool NameResolver::history_lacks(const Module& module, std::string_view name) const {
  // Python's own files are taken to be whole, and a copy outside the environment may be any release.
  if (!module.comes_from(PathEntry::Origin::site) && !module.comes_from(PathEntry::Origin::user_site))
    return false;
  const std::string full = module.name + "." + std::string(name);
  const std::optional<InstalledHistory::Lack> lack = m_history.lack_of(full);
  return lack && lack->name == full;
}

NameState NameResolver::look_up(const Module& module, const std::string& name,
                                std::vector<const Module*>& visited) const {
  constexpr size_t k_most_modules = 500;
  if (includes(visited, &module)) return NameState::missing;
  visited.push_back(&module);
  const auto has_submodule = [&] {
    return module.is_package() && m_finder.find_child(module, name).exists();
  };
  if (module.kind == Module::Kind::extension && !module.is_package() && cython_module_lacks(module, name))
    return NameState::missing;
  if (module.kind != Module::Kind::source || visited.size() > k_most_modules) {
    return has_submodule() ? NameState::submodule : NameState::unknown;
  }
  const Namespace& space = m_finder.summary_of(module).space;
  if (space.binds(name)) return NameState::bound;
  if (includes(space.lazy_names, name)) return has_submodule() ? NameState::submodule : NameState::bound;
  if (includes(space.tombstones, name)) return NameState::missing;
  const bool is_submodule = has_submodule();
  if (is_submodule && includes(space.own_imports, name)) return NameState::submodule;
  const NameState from_stars = look_up_in_stars(module, name, visited);
  if (from_stars == NameState::bound) return from_stars;
  if (is_submodule) return NameState::submodule;
  return space.is_open || includes(space.own_imports, name) ? NameState::unknown : from_stars;
}

NameState NameResolver::look_up_in_stars(const Module& module, const std::string& name,
                                         std::vector<const Module*>& visited) const {
  NameState result = NameState::missing;
  for (const std::string& origin : m_finder.summary_of(module).space.stars) {
    const Module& source = m_finder.find(origin);
    const Namespace& space = m_finder.summary_of(source).space;
    NameState state = NameState::missing;
    if (space.all) {
      if (includes(*space.all, name)) state = NameState::bound;
    } else if (!name.starts_with('_') || space.has_all || space.is_open) {
      state = look_up(source, name, visited);
    }
    if (state == NameState::bound) return state;
    if (state != NameState::missing) result = NameState::unknown;
  }
  return result;
}

// Cython keeps every name of a module as a string, unless it compresses them or imports `*`.
bool NameResolver::cython_module_lacks(const Module& module, const std::string& name) const {
  const auto read_strings = [&] {
    constexpr size_t k_largest = 8 << 20;
    const LibraryFile& file = m_libraries.open(module.path);
    const std::string_view constants =
        file.is_sound() && !module.is_standard() ? file.library->constants() : "";
    if (constants.size() > k_largest || !contains(constants, "cython_runtime") ||
        !contains(constants, "__test__"))
      return std::string_view();
    // Cython's own array class has a __getattr__ too.
    const bool is_lazy = contains(constants, "__getattr__") && !contains(constants, "View.MemoryView");
    return is_lazy || contains(constants, "decompress") || contains(constants, "from-import-*")
               ? std::string_view()
               : constants;
  };
  const FileView& files = m_finder.files();
  const auto strings = [&] { return m_cython_strings.get(&module, read_strings); };
  return ask_if(files, module.path, {"lists Cython's names"}, [&] { return !strings().empty(); }) &&
         ask_if(files, module.path, {"lacks", name}, [&] { return !contains(strings(), name); });
}

bool NameResolver::extension_mentions(const Module& extension, const std::string& name) const {
  const LibraryFile& file = m_libraries.open(extension.path);
  // Asked this way round, a snapshot without the answer leaves the doubt.
  return !file.is_sound() || !ask_if(m_finder.files(), extension.path, {"never mentions", name},
                                     [&] { return !contains(file.library->constants(), name); });
}

// A top-level stub, or a lazy package's list under TYPE_CHECKING, closes a module that is otherwise open.
bool NameResolver::listing_lacks(const Module& module, const std::string& name) const {
  if (module.parent != nullptr || module.kind != Module::Kind::source || !module.is_package() ||
      name.starts_with('_') || module.is_standard())
    return false;
  const FileView& files = m_finder.files();
  const auto read_listing = [&] {
    const std::optional<std::string> stub = files.read(module.path + "i");
    const Namespace& space = m_finder.summary_of(module).space;
    const bool is_closed = stub ? !contains(*stub, "\ndef __getattr__") && !contains(*stub, "import *")
                                : space.lists_lazy_names && space.stars.empty();
    return is_closed ? stub.value_or("") + files.read(module.path).value_or("") : "";
  };
  const auto listing = [&]() -> const std::string& { return m_listings.get(&module, read_listing); };
  // An extension may put a name together from parts, as in cv2.cuda_GpuMat.
  const std::string last_part = name.substr(name.rfind('_') + 1);
  return ask_if(files, module.path, {"lists its names"}, [&] { return !listing().empty(); }) &&
         ask_if(files, module.path, {"lacks", name}, [&] { return !contains_word(listing(), name); }) &&
         !main_extension_has(module, last_part);
}

// An extension directly in a package's directory may fill the package's modules, as OpenCV's does.
bool NameResolver::main_extension_has(const Module& module, const std::string& name) const {
  const Module& top = m_finder.find(module.top_name());
  if (!top.is_package() || !m_finder.summary_of(top).space.is_open) return false;
  // As torch.cuda.LongTensor is, by a library that the extension loads.
  const auto is_made_from_parts = [&] {
    return module.parent != nullptr && m_history.may_be_made_at_run_time(module.name + "." + name);
  };
  const std::optional<Listing>& listing = m_finder.listing(top.directories.front());
  return listing && std::any_of(listing->begin(), listing->end(), [&](const DirectoryEntry& entry) {
           if (m_finder.extension_name(entry.name).empty()) return false;
           const LibraryFile& file = m_libraries.open(join_path(top.directories.front(), entry.name));
           return !file.is_sound() || is_made_from_parts() ||
                  ask_if(m_finder.files(), file.path, {"has the string", name},
                         [&] { return contains(file.library->constants(), name + '\0'); });
         });
}

std::pair<const Module*, std::string> NameResolver::first_missing(const std::string& dotted_name) const {
  const Module* module = &m_finder.find(before(dotted_name, "."));
  for (std::string_view rest = after(dotted_name, "."); !rest.empty() && module->exists();
       rest = after(rest, ".")) {
    std::string name(before(rest, "."));
    const NameState state = state_of(*module, name);
    if (is_missing(state)) return {module, std::move(name)};
    if (state != NameState::submodule) break;
    module = &m_finder.find_child(*module, name);
  }
  return {};
}

Strings NameResolver::names_of(const Module& module) const {
  const Namespace& space = m_finder.summary_of(module).space;
  Strings names = space.names.sorted();
  const auto add = [&](const Strings& more) { names.insert(names.end(), more.begin(), more.end()); };
  for (const std::string& directory : module.directories) add(m_finder.module_names_in(directory));
  for (const std::string& origin : space.stars) {
    const Namespace& source = m_finder.summary_of(m_finder.find(origin)).space;
    add(source.all ? *source.all : source.names.sorted());
  }
  return names;
}

}  // namespace stackmend::python
