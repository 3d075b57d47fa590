// Finds modules, the project's own first, and the names in them. A name of an installed module is taken from,
// in this order: what the program has assigned; the module's source; for a lazy module, what it lists for
// type checkers or in its stub; the bytes of a Cython extension; the history.
#include <utility>

#include "base/format.h"
#include "base/path.h"
#include "knowledge/python_facts.h"
#include "simulate/python/benefit_of_doubt.h"
#include "simulate/trace/tracer.h"

namespace stackmend::trace {

using python::Module;
using python::NameState;

namespace {

// It is called or asked for a member wherever it stands, so no line binds it.
bool is_only_used(std::string_view source, std::string_view name) {
  for (size_t at = source.find(name); at != std::string_view::npos; at = source.find(name, at + 1)) {
    const std::string_view head = source.substr(0, at);
    const std::string_view rest = source.substr(at + name.size());
    if ((!head.empty() && is_word_character(head.back())) || (!rest.empty() && is_word_character(rest[0])))
      continue;
    if (head.ends_with("def ") || head.ends_with("class ") || head.ends_with("import ") ||
        (!rest.starts_with('(') && !rest.starts_with('.')))
      return false;
  }
  return true;
}

}  // namespace

ModuleObject& Tracer::external_module(const std::string& name) {
  ModuleObject*& known = m_external[name];
  if (known != nullptr) return *known;
  known = &make<ModuleObject>();
  known->name = name;
  known->globals.module = known;
  known->state = ModuleObject::State::done;
  if (const std::string top(before(name, ".")); top != name) external_module(top);
  return *m_external[name];
}

ModuleObject& Tracer::installed_module(const Module& module) {
  if (const auto known = m_installed.find(&module); known != m_installed.end()) return *known->second;
  ModuleObject& result = make<ModuleObject>();
  result.name = module.name;
  result.directories = module.directories;
  result.installed = &module;
  result.globals.module = &result;
  const bool is_source = module.kind == Module::Kind::source && !module.is_standard();
  if (is_source) result.path = module.path;
  if (!module.is_standard() && !module.path.empty()) result.package = m_world.packages.owner_of(module.path);
  if (!is_source) result.state = ModuleObject::State::done;
  return *(m_installed[&module] = &result);
}

ModuleObject& Tracer::local_module(const std::string& name, const std::string& path,
                                   const Strings& directories) {
  ModuleObject*& known =
      m_local[compose("{} {}", name, path.empty() && !directories.empty() ? directories[0] : path)];
  if (known != nullptr) return *known;
  known = &make<ModuleObject>();
  known->name = name;
  known->path = path;
  known->directories = directories;
  known->is_local = true;
  known->globals.module = known;
  return *known;
}

ModuleObject* Tracer::find_local(const std::string& directory, const std::string& name,
                                 bool takes_namespace) {
  const std::optional<Listing>& listing = m_world.finder.listing(directory);
  if (!listing) return nullptr;
  const std::string last(last_part_of(name));
  const DirectoryEntry* entry = find_entry(*listing, last);
  const std::string inner =
      entry != nullptr && entry->kind == FileKind::directory ? join_path(directory, last) : "";
  if (!inner.empty() && m_world.machine.files.is_file(inner + "/__init__.py"))
    return &local_module(name, inner + "/__init__.py", {inner});
  if (find_entry(*listing, last + ".py") != nullptr)
    return &local_module(name, join_path(directory, last + ".py"), {});
  const auto first = std::ranges::partition_point(
      *listing, [&](const DirectoryEntry& each) { return each.name < last + "."; });
  for (auto each = first; each != listing->end() && each->name.starts_with(last + "."); ++each) {
    const std::string_view ending = std::string_view(each->name).substr(each->name.rfind('.'));
    if (is_one_of(ending, {".so", ".pyd", ".pyx", ".pyc"})) return &local_module(name, "", {});
  }
  return !inner.empty() && takes_namespace ? &local_module(name, "", {inner}) : nullptr;
}

// The project may be run with any of its directories on PYTHONPATH, or be installed first.
ModuleObject* Tracer::find_anywhere_in_project(const std::string& name) {
  if (!m_project_modules) {
    std::set<std::pair<std::string, std::string>> found;
    for (const std::string& source : m_program.sources) {
      std::string_view path = source;
      for (; path.size() > m_program.root.size() &&
             found.emplace(before(file_name(path), "."), parent_path(path)).second;)
        path = parent_path(path);
    }
    m_project_modules.emplace(found.begin(), found.end());
  }
  const auto [first, last] = m_project_modules->equal_range(name);
  for (auto each = first; each != last; ++each) {
    // A module of a package is not meant by its last name, and neither is a wrapper that is named after a
    // library.
    const bool is_in_package = m_world.machine.files.is_file(each->second + "/__init__.py");
    const bool is_top = each->second == m_program.root || each->second == m_program.root + "/src";
    if (!is_top && (is_in_package || m_world.history.knows_module(name))) continue;
    if (ModuleObject* module = find_local(each->second, name, !m_world.history.knows_module(name)))
      return module;
  }
  return nullptr;
}

bool Tracer::is_in_project(const std::string& path) const {
  return is_inside(path, m_program.root) && !contains(relative_path(path, m_program.root), "-packages/");
}

ModuleObject* Tracer::find_top_level(const std::string& name) {
  const Module& found = m_world.finder.find(name);
  const Interpreter& python = m_world.environment.interpreter;
  const bool is_built_in =
      found.exists() && found.entry == nullptr && found.path.empty() && !python.is_assumed;
  if (is_built_in || includes(python_facts().startup_modules, name) ||
      includes(python_facts().core_modules, name))
    return found.exists() ? &installed_module(found) : nullptr;
  for (const std::string& directory : m_first_paths) {
    if (ModuleObject* module = find_local(directory, name, false)) return module;
  }
  const bool is_own = !found.path.empty() && !found.is_standard() && is_in_project(found.path);
  if (is_own && found.kind == Module::Kind::source) return &local_module(name, found.path, found.directories);
  const bool is_stray =
      found.kind == Module::Kind::namespace_package && found.comes_from(PathEntry::Origin::working_directory);
  if (found.exists() && (!is_stray || found.directories.size() > 1)) {
    // The project's directory and an installed one may both be parts of a namespace.
    if (found.kind != Module::Kind::namespace_package ||
        !std::ranges::all_of(found.directories, [&](const std::string& each) { return is_in_project(each); }))
      return &installed_module(found);
  }
  const bool takes_namespace = !m_program.is_uninstalled || !m_world.history.knows_module(name);
  for (const bool is_namespace : {false, takes_namespace}) {
    for (const Strings* paths : {&m_first_paths, &m_last_paths}) {
      for (const std::string& directory : *paths) {
        if (ModuleObject* module = find_local(directory, name, is_namespace)) return module;
      }
    }
  }
  return find_anywhere_in_project(name);
}

ModuleObject* Tracer::find_module(const std::string& name) {
  const size_t dot = name.rfind('.');
  if (dot == std::string::npos) {
    const auto known = m_top_level.find(name);
    return known != m_top_level.end() ? known->second : m_top_level[name] = find_top_level(name);
  }
  const ModuleObject* top = find_module(std::string(before(name, ".")));
  if (top == nullptr) return nullptr;
  if (!top->is_local) {
    const Module& module = m_world.finder.find(name);
    return module.exists() && (module.kind != Module::Kind::opaque || !module.path.empty())
               ? &installed_module(module)
               : nullptr;
  }
  constexpr long k_deepest_package = 64;
  const ModuleObject* parent =
      std::ranges::count(name, '.') < k_deepest_package ? find_module(name.substr(0, dot)) : nullptr;
  if (parent == nullptr) return nullptr;
  Strings directories = parent->directories;
  // A namespace goes on in every directory of sys.path.
  for (const std::string& directory :
       parent->path.empty() && !directories.empty() ? m_first_paths : Strings())
    directories.push_back(join_path(directory, replace_all(parent->name, ".", "/")));
  if (parent->path.empty() && !directories.empty())
    directories.push_back(join_path(m_program.root, replace_all(parent->name, ".", "/")));
  for (const std::string& directory : directories) {
    if (ModuleObject* module = find_local(directory, name, true)) return module;
  }
  return nullptr;
}

bool Tracer::may_be_installed_later(const std::string& name) const {
  if (m_installs_packages || (m_has_unknown_path && !m_world.history.knows_module(name))) return true;
  if (m_notebook == nullptr) return false;
  // What it installs brings its own requirements, whatever they are.
  return std::ranges::any_of(m_notebook->installs, [&](const auto& line) {
    const std::optional<Requirement> wanted = parse_requirement(line.first);
    return !wanted || m_world.packages.find(wanted->key()) == nullptr || !wanted->extras.empty();
  });
}

void Tracer::add_search_path(const Value& directory, bool is_first) {
  if (!here().is_local) return;
  m_top_level.clear();
  m_has_unknown_path |= directory.kind != Kind::string;
  if (directory.kind != Kind::string) return;
  // Nobody knows where the program is started.
  for (const std::string& start : {m_program.root, std::string(m_first_paths.back())}) {
    const std::string path = normal_path(join_path(start, directory.text));
    if (!m_world.finder.listing(path) || contains(path, "-packages")) {
      m_has_unknown_path = true;
    } else if (!includes(m_first_paths, path)) {
      is_first ? void(m_first_paths.insert(m_first_paths.begin(), path)) : add_once(m_last_paths, path);
    }
  }
}

const Fault& Tracer::missing_name(const Module& provider, std::string_view name, bool is_proven) {
  const python::ImportFault& found = m_trace.import_faults.emplace_back(
      python::ImportFault{.kind = python::ImportFault::Kind::missing_name,
                          .importer = here().is_local ? nullptr : here().installed,
                          .line = frame().line,
                          .provider = &provider,
                          .name = std::string(name),
                          .is_attribute = !m_run.is_importing,
                          .is_proven = is_proven});
  Fault& fault = new_fault(Fault::Kind::import, found.dotted_name(), installed_module(provider).package);
  fault.failure = {&found, found.is_attribute ? python::k_attribute_error : python::k_import_error};
  fault.is_in_history = m_world.history.lack_of(fault.name).has_value();
  return fault;
}

Value Tracer::local_attribute(ModuleObject& module, std::string_view name, const Fault** fault) {
  if (module.state == ModuleObject::State::unread) import_local(module);
  if (const Value* found = module.globals.names.find(name)) return *found;
  if (!module.directories.empty()) {
    if (ModuleObject* child = find_module(compose("{}.{}", module.name, name)))
      return Value::of(Kind::module, child);
  }
  const Value starred = find_in_stars(module.stars, name, 0);
  if (starred.kind != Kind::absent) return starred;
  // A file of the project that has a library's name hides that library.
  const Module& found = m_world.finder.find(module.name);
  const bool is_same =
      found.entry != nullptr && !module.path.empty() && found.path == module.path && found.parent == nullptr;
  if (fault == nullptr || !is_same || !is_missing(m_world.names.state_of(found, std::string(name))) ||
      !m_world.finder.find_behind(module.name, *found.entry).exists() || may_be_assigned(name, nullptr))
    return {};
  m_sure_process.import(module.name);
  *fault = &missing_name(found, name, true);
  return k_absent;
}

bool Tracer::is_lazy(const ModuleObject& module) const {
  if (module.installed == nullptr || module.path.empty() || module.directories.empty()) return false;
  const python::ModuleSummary& summary = m_world.finder.summary_of(*module.installed);
  return summary.replaces_itself || (summary.space.is_open && summary.space.binds("__getattr__"));
}

// A module's __getattr__ may keep a table of the names that are gone.
bool Tracer::is_refused_by_hook(ModuleObject& module, std::string_view name) {
  if (module.path.empty() || !m_world.finder.summary_of(*module.installed).space.binds("__getattr__"))
    return false;
  run_module(module, false);
  const Value* hook = module.globals.names.find("__getattr__");
  const bool is_listed =
      contains(module.source, compose("\"{}\"", name)) || contains(module.source, compose("'{}'", name));
  if (hook == nullptr || hook->may_be_absent || !is_listed || module.state != ModuleObject::State::done ||
      contains(module.source, "globals()"))
    return false;
  bool refuses = false;
  isolated(module.globals, nullptr, [&, function = *hook] {
    call(function, {{Value::of_text(name)}});
    refuses = m_run.thrown && includes(m_run.thrown->types, "AttributeError");
    return Value();
  });
  return refuses;
}

Value Tracer::module_attribute(ModuleObject& module, std::string_view name, const Fault** fault) {
  if (module.is_local) return local_attribute(module, name, fault);
  if (const Value* patched = module.patches.find(name)) return *patched;
  if (name == "__name__") return Value::of_text(module.name);
  if (module.patches.is_open || (name.starts_with("__") && !name.starts_with("__version"))) fault = nullptr;
  const Value whole = Value::of_text(module.name, Kind::external);
  if (module.installed == nullptr) return external_attribute(whole, name, fault);
  const Module& installed = *module.installed;
  const Value reference{.kind = Kind::reference, .text = name, .object = &module};
  const bool is_own = module.top_name() == here().top_name();
  const python::Namespace& space = m_world.finder.summary_of(installed).space;
  if (name == "__version__" && space.binds(name)) return force(reference);
  if (is_lazy(module) && !is_own) {
    if (const Value listed = listed_name(module, name); listed.kind != Kind::absent) return listed;
  }
  if (!module.path.empty() && (space.binds(name) || is_own)) return reference;
  if (m_program.is_uninstalled) note_use({.name = compose("{}.{}", module.name, name)});
  NameState state = m_world.names.state_of(installed, std::string(name));
  if (state == NameState::unknown && fault != nullptr && m_run.encounters != nullptr &&
      is_refused_by_hook(module, name))
    state = NameState::missing;
  if (state == NameState::submodule && module.path.empty())
    return Value::of(Kind::module, &installed_module(m_world.finder.find_child(installed, name)));
  if (!is_missing(state))
    return module.path.empty()
               ? external_attribute(whole, name, state == NameState::unknown ? fault : nullptr)
               : reference;
  if (fault == nullptr || is_own) return {};
  const Fault& missing = missing_name(installed, name, state == NameState::missing);
  if (m_sure_process.is_patched(*missing.failure.fault) || may_be_assigned(name, nullptr) ||
      python::may_have_been_supplied(*missing.failure.fault, m_sure_process, m_world))
    return {};
  *fault = &missing;
  return k_absent;
}

Value Tracer::resolve(const Value& reference) {
  ModuleObject& module = reference.as<ModuleObject>();
  const std::string_view name = reference.text;
  const Value whole = Value::of_text(module.name, Kind::external);
  if (module.is_local) return local_attribute(module, name, nullptr);
  if (const Value* patched = module.patches.find(name)) return *patched;
  const auto child = [&] {
    return module.directories.empty() ? nullptr : find_module(compose("{}.{}", module.name, name));
  };
  if (module.path.empty() || module.name == "typing_extensions")
    return child() != nullptr ? Value::of(Kind::module, child()) : external_attribute(whole, name, nullptr);
  const python::Namespace& space = m_world.finder.summary_of(*module.installed).space;
  if (!space.binds(name) && space.stars.empty() && child() != nullptr)
    return Value::of(Kind::module, child());
  run_module(module, false);
  const Value* own = module.globals.names.find(name);
  Value found = own != nullptr && !own->is_same(reference) ? *own : find_in_stars(module.stars, name, 0);
  if (name == "__version__" && module.package != nullptr && module.installed->parent == nullptr) {
    found = found.kind != Kind::absent ? force(found) : found;
    found = found.kind == Kind::string ? found : Value::of_text(module.package->version);
    found.about = module.package;
    return found;
  }
  if (found.kind == Kind::absent && child() != nullptr) return Value::of(Kind::module, child());
  if (found.kind == Kind::absent && is_lazy(module)) found = find_listed(module, name);
  if (found.kind <= Kind::absent) return external_attribute(whole, name, nullptr);
  const bool may_be_stale = !module.is_eager && includes(module.tree.global_names, name);
  return found.doubted(may_be_stale || (module.patches.is_open && found.kind != Kind::module));
}

// The last star that surely has the name gives it.
Value Tracer::find_in_stars(const std::vector<ModuleObject*>& stars, std::string_view name, int depth) {
  constexpr int k_deepest_star = 6;
  constexpr size_t k_most_stars = 100;
  if (depth > k_deepest_star || stars.size() > k_most_stars) return {};
  bool is_in_doubt = false;
  for (size_t i = stars.size(); i-- > 0;) {
    ModuleObject& origin = *stars[i];
    const Value reference{.kind = Kind::reference, .text = name, .object = &origin};
    if (origin.is_local) {
      const Value* found = origin.globals.names.find(name);
      const Value value = found != nullptr ? *found : find_in_stars(origin.stars, name, depth + 1);
      if (value.kind > Kind::absent)
        return value.doubted(origin.globals.names.find("__all__") != nullptr &&
                             !contains_word(after(origin.source, "__all__"), name));
      is_in_doubt |= value.kind == Kind::unknown || origin.globals.names.is_open;
      continue;
    }
    if (origin.installed == nullptr || origin.installed->kind != Module::Kind::source) {
      if (m_world.history.look_up(compose("{}.{}", origin.name, name)).presence == Presence::present)
        return reference;
      is_in_doubt = true;
      continue;
    }
    const python::Namespace& space = m_world.finder.summary_of(*origin.installed).space;
    if (space.all ? !includes(*space.all, name) : name.starts_with('_') && !space.has_all) continue;
    if (space.all || space.binds(name)) return reference;
    const NameState state = space.stars.empty() && !space.is_open
                                ? NameState::missing
                                : m_world.names.state_of(*origin.installed, std::string(name));
    if (state == NameState::bound) return reference;
    is_in_doubt |= state == NameState::unknown;
  }
  return is_in_doubt ? Value() : k_absent;
}

// Of a name that no scope has: the project's own code cannot bind it in some way that was not followed.
bool Tracer::is_surely_unbound(std::string_view name) {
  const ModuleObject& module = here();
  return module.is_local && !module.globals.names.is_open && is_reporting() &&
         is_only_used(module.source, name) && !may_be_assigned(name, nullptr);
}

// Of a name that nothing binds, and that the project may have meant to get by `from package import *`.
const Fault* Tracer::lacking_in_stars(std::string_view name) {
  const ModuleObject& module = here();
  if (module.stars.empty() || !is_surely_unbound(name) ||
      m_world.history.look_up(compose("builtins.{}", name)).presence == Presence::present)
    return nullptr;
  for (const ModuleObject* origin : module.stars) {
    if (const Fault* fault = lacking_in_history(compose("{}.{}", origin->name, name))) return fault;
  }
  return nullptr;
}

// Of a name that nothing binds, such as xrange.
const Fault* Tracer::lacking_since_python_2(std::string_view name) {
  if (!call_facts().python_2_builtins.contains(name) || m_world.environment.interpreter.is_python2() ||
      !is_surely_unbound(name))
    return nullptr;
  std::string full = compose("{}{}", k_python_2_builtin, name);
  note_use({.name = full});
  return m_program.is_uninstalled ? nullptr : &new_fault(Fault::Kind::name, std::move(full), nullptr);
}

void Tracer::read_listing(ModuleObject& module) {
  if (module.listing) return;
  Scope& scope = module.listing.emplace();
  scope.parent = &module.globals;
  scope.module = &module;
  std::vector<const Node*> blocks;
  for (const Node& each : *module.tree.root) {
    const auto is_for_checkers = [](const Node& test) { return test.text == "TYPE_CHECKING"; };
    if (each.kind == NodeKind::if_statement &&
        (is_for_checkers(*each.first) ||
         (each.first->text == "or" && std::ranges::any_of(*each.first, is_for_checkers))))
      blocks.push_back(each.child(1));
  }
  if (contains(module.source, "attach_stub")) {
    const std::string_view stub = keep_text(m_world.machine.files.read(module.path + "i").value_or(""));
    blocks.push_back(&parsed({NodeKind::body, 1, stub}));
  }
  const bool was_eager = std::exchange(module.is_eager, false);
  isolated(scope, nullptr, [&] {
    for (const Node* each : blocks) block(*each);
    return Value();
  });
  module.is_eager = was_eager;
}

Value Tracer::find_listed(ModuleObject& module, std::string_view name) {
  run_module(module, false);
  if (module.state != ModuleObject::State::done || module.globals.names.find(name) != nullptr)
    return k_absent;
  read_listing(module);
  if (const Value* found = module.listing->names.find(name)) return *found;
  if (module.listed_stars.empty()) return k_absent;
  // Searching hundreds of starred modules would read them all.
  const std::string home = m_world.history.look_up(compose("{}.{}", module.name, name)).home;
  ModuleObject* origin =
      home.ends_with(compose(".{}", name)) ? find_module(home.substr(0, home.rfind('.'))) : nullptr;
  if (origin != nullptr && origin != &module)
    return {.kind = Kind::reference, .text = name, .object = origin};
  const Value starred = find_in_stars(module.listed_stars, name, 0);
  return starred.kind == Kind::unknown ? k_absent : starred;
}

// Asking a lazy module for a name imports the module that has it.
Value Tracer::listed_name(ModuleObject& module, std::string_view name) {
  constexpr int k_most_lazy_modules = 4;
  Value found = find_listed(module, name);
  for (int links = 0;
       links < k_most_lazy_modules && (found.kind == Kind::reference || found.kind == Kind::module);
       ++links) {
    ModuleObject& origin = found.as<ModuleObject>();
    if (origin.top_name() != module.top_name() || &origin == &module) break;
    const bool was_importing = m_run.is_importing;
    const bool was_covered = std::exchange(m_run.is_covered, false);
    // Some give a placeholder where a package is absent.
    const auto import = [&] { import_module(origin.name, true); };
    found.is_doubtful || found.may_be_absent ? perhaps(import) : import();
    m_run.is_covered = was_covered;
    m_run.is_importing = was_importing;
    const Value next =
        found.kind == Kind::reference && is_lazy(origin) ? find_listed(origin, found.text) : k_absent;
    if (next.kind == Kind::absent) break;
    found = next.doubted(found.is_doubtful);
  }
  return found;
}

}  // namespace stackmend::trace
