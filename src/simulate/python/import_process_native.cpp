// A package often loads its libraries through code that reading cannot follow. So before a load counts as
// failed, it gets the benefit of the doubt: where such code has run, a library of the right name that some
// installed package holds is taken to have been loaded by it.
#include "base/path.h"
#include "base/windows_path.h"
#include "knowledge/python_facts.h"
#include "simulate/python/import_process.h"

namespace stackmend::python {
namespace {

// The top-level package under which a file of site-packages lies.
std::string top_name_of(const PythonEnvironment& environment, std::string_view path) {
  for (const PathEntry& entry : environment.search_path) {
    if (entry.origin != PathEntry::Origin::standard_library &&
        entry.origin != PathEntry::Origin::working_directory && is_inside(path, entry.directory)) {
      return std::string(before(before(relative_path(path, entry.directory), "/"), "."));
    }
  }
  return "";
}

}  // namespace

ImportProcess::ImportProcess(const World& world) : m_world(world), m_native(world.system.new_process()) {
  start_interpreter();
  if (world.system.os() != Os::windows) return;
  // A .pth file may add a directory of DLLs for all that follows, as pywin32's does.
  for (const std::string& name : world.environment.startup_modules) {
    if (world.finder.summary_of(world.finder.find(name)).mentions_loading) import(name);
  }
}

bool ImportProcess::may_be_loaded_at_start(const std::string& path) const {
  const Strings& hooks = m_world.environment.startup_modules;
  return std::any_of(hooks.begin(), hooks.end(), [&](const std::string& name) {
    return loads_unknown_libraries(before(name, ".")) &&
           m_world.packages.owner_of(m_world.finder.find(name).path) == m_world.packages.owner_of(path);
  });
}

void ImportProcess::start_interpreter() {
  const World& world = m_world;
  const std::string interpreter = world.environment.interpreter.program();
  const LibraryFile& program = world.libraries.open(interpreter);
  if (world.system.accepts(program) && program.library->is_dynamic()) {
    const LoadResult result = m_native->start(interpreter);
    const ImportFault site{.kind = ImportFault::Kind::load, .name = interpreter};
    m_startup_failures = failures_of(result, site, Module(), k_other_exception);
    if (result.succeeded()) return;
  }
  m_native->start_without_program();
  m_native->assume_host("Python");
}

Strings ImportProcess::files_for(const Module& module, const Step& step) const {
  if (step.kind == Step::Kind::load_library) {
    return step.target.find_first_of("*?[") == std::string::npos || m_world.machine.files.is_file(step.target)
               ? Strings{step.target}
               : m_world.machine.files.glob(step.target);
  }
  const std::string_view hint = file_name(step.target);
  for (const NativeFile& file : m_world.contents_of(module).native_files) {
    const bool is_named =
        file_name(file.path) == hint || file.stem == hint || file.stem == "lib" + std::string(hint);
    if (is_named && is_library_name(file.path, m_world.system.os()) &&
        (!contains(file_name(file.path), ".cpython-") ||
         !m_world.finder.extension_name(file_name(file.path)).empty()))
      return {file.path};
  }
  return {};
}

void ImportProcess::run_load(const Module& module, const Step& step, Failures& failures) {
  // ctypes always binds at once.
  const OpenMode mode = {.global = (step.flags & k_rtld_global) != 0,
                         .searches_path = (step.flags & k_searches_path) != 0};
  for (const std::string& name : files_for(module, step)) {
    if (!step.is_certain) {
      const LoadResult result = m_native->open(name, mode);
      for (const LoadedObject* object : result.succeeded() ? result.objects : decltype(result.objects)())
        m_libraries_met.insert(&object->file());
      continue;
    }
    const ImportFault site{
        .kind = ImportFault::Kind::load, .importer = &module, .line = step.line, .name = name};
    const Failures more = load(site, module, mode, k_os_error);
    failures.insert(failures.end(), more.begin(), more.end());
  }
}

Failures ImportProcess::load(const ImportFault& site, const Module& package, OpenMode mode,
                             uint8_t exception) {
  // A bare name is searched for along the paths of the file that calls dlopen.
  const auto is_ctypes = [](const LoadedObject* object) {
    return file_name(object->file().path).starts_with("_ctypes.");
  };
  const auto ctypes = contains(site.name, "/")
                          ? m_native->objects().end()
                          : std::find_if(m_native->objects().begin(), m_native->objects().end(), is_ctypes);
  const LoadedObject* caller = ctypes != m_native->objects().end() ? *ctypes : nullptr;
  std::set<std::string> tried;
  const LoadResult result =
      open_with_help([&] { return m_native->open(site.name, mode, caller); }, package, false, tried);
  if (!result.succeeded()) m_native->accept_failure(result);
  return failures_of(result, site, package, exception);
}

Failures ImportProcess::try_unreached(const NativeFile& file, const Module& package) {
  const auto open = [&] { return m_native->try_open(file.path, m_dlopen_mode); };
  LoadResult result = open();
  if (!result.succeeded()) {
    if (contains(file.module, ".")) import(file.module.substr(0, file.module.rfind('.')));
    std::set<std::string> tried;
    result = open_with_help(open, package, true, tried);
  }
  return failures_of(result, {.kind = ImportFault::Kind::load, .provider = &package, .name = file.path},
                     package, k_import_error);
}

Failures ImportProcess::failures_of(const LoadResult& result, const ImportFault& site, const Module& package,
                                    uint8_t exception) {
  for (const LoadedObject* object : result.objects) m_libraries_met.insert(&object->file());
  Failures failures;
  for (const LoadFault* fault : result.faults) {
    ImportFault& recorded = m_faults.emplace_back(site);
    recorded.load = fault;
    const bool is_ownerless_symbol =
        fault->kind == LoadFault::Kind::missing_symbol && !fault->is_provider_certain;
    recorded.is_proven = !is_ownerless_symbol || !loads_unknown_libraries(package.top_name());
    failures.push_back({&recorded, exception});
  }
  return failures;
}

LoadResult ImportProcess::open_with_help(const std::function<LoadResult()>& open, const Module& package,
                                         bool is_unreached, std::set<std::string>& tried) {
  while (true) {
    LoadResult result = open();
    bool helped = false;
    for (const LoadFault* fault : result.succeeded() ? LoadFaults() : result.faults) {
      if (fault->kind == LoadFault::Kind::not_found)
        helped |= supply_library(*fault, package, is_unreached, tried);
      if (fault->kind == LoadFault::Kind::missing_symbol)
        helped |= supply_symbols(*fault, package, is_unreached, tried);
    }
    if (!helped) return result;
  }
}

bool ImportProcess::loads_unknown_libraries(std::string_view top_name) const {
  const auto loads = [&](const Module* module) {
    return module->top_name() == top_name && m_world.finder.summary_of(*module).loads_unknown_libraries;
  };
  const auto may_load = [&](const std::string& name) {
    const Module& module = m_world.finder.find(name);
    const ModuleSummary& summary = m_world.finder.summary_of(module);
    return !has_begun(module) && (module.kind == Module::Kind::extension || summary.mentions_loading);
  };
  return std::any_of(m_order.begin(), m_order.end(), loads) ||
         std::any_of(m_maybe_imports.begin(), m_maybe_imports.end(), [&](const auto& maybe) {
           const Step& step = *maybe.second;
           if (maybe.first->top_name() != top_name || before(step.target, ".") != top_name) return false;
           return may_load(step.target) || std::any_of(step.names.begin(), step.names.end(), [&](auto& name) {
                    return may_load(step.target + "." + name.first);
                  });
         });
}

// The package's own copies first.
Strings ImportProcess::copies_of(const std::string& library, const Module& package) const {
  const bool is_windows = m_world.system.os() == Os::windows;
  Strings copies;
  for (const NativeFile& file : m_world.contents_of(package).native_files) {
    if (is_windows ? equal_without_case(file_name(file.path), library) : file_name(file.path) == library)
      copies.push_back(file.path);
  }
  for (const PackageIndex::Claim& claim : m_world.packages.libraries_named(library)) {
    // A stub only serves the linker.
    if (!contains(claim.file->path, "/stubs/")) add_once(copies, claim.file->path);
  }
  for (const LibraryFinder& helper : python_facts().library_finders) {
    if (!m_world.finder.find(helper.module).exists()) continue;
    for (const std::string& variable : helper.variables) {
      const std::string home = m_world.machine.variable(variable);
      for (const std::string& directory : home.empty() ? Strings() : helper.folders)
        copies.push_back(join_path(join_path(home, directory), library));
    }
  }
  const auto fits = [&](const std::string& path) {
    return m_world.system.accepts(m_world.libraries.open(path));
  };
  // On Windows a copy stands for its directory, so an incompatible one is met and named if there is no other.
  const bool keeps_unfit = is_windows && std::none_of(copies.begin(), copies.end(), fits);
  std::erase_if(copies, [&](const std::string& path) {
    return keeps_unfit ? !m_world.machine.files.is_file(path) : !fits(path);
  });
  return copies;
}

bool ImportProcess::supply_library(const LoadFault& fault, const Module& package, bool is_unreached,
                                   std::set<std::string>& tried) {
  const Strings copies = copies_of(std::string(file_name(fault.name)), package);
  if (copies.empty() || (contains(fault.name, "/") && !fault.name.starts_with("@rpath/"))) return false;
  const std::string holder = top_name_of(m_world.environment, copies.front());
  const auto imports_holder = [&](const auto& maybe) { return before(maybe.second->target, ".") == holder; };
  // An extension for torch, say, counts on `import torch` having come first.
  if (!holder.empty() && !has_begun(m_world.finder.find(holder)) &&
      (is_unreached || std::any_of(m_maybe_imports.begin(), m_maybe_imports.end(), imports_holder)) &&
      tried.insert(holder).second) {
    import(holder);
    return true;
  }
  if (!is_unreached && !loads_unknown_libraries(package.top_name()) && !loads_unknown_libraries(holder) &&
      !may_be_loaded_at_start(copies.front()))
    return false;
  if (!tried.insert(copies.front()).second) return false;
  if (m_world.system.os() == Os::windows) {
    for (const SearchStep step : {SearchStep::added_directory, SearchStep::path_variable})
      m_native->add_directory(std::string(parent_path(copies.front())), step);
    return true;
  }
  const LoadResult result =
      open_with_help([&] { return m_native->open(copies.front(), {}); }, package, is_unreached, tried);
  // If the copy cannot be loaded either, its own fault is the one to report.
  if (!result.succeeded()) m_native->accept_failure(result);
  for (const LoadedObject* object : result.objects) m_libraries_met.insert(&object->file());
  return true;
}

bool ImportProcess::supply_symbols(const LoadFault& fault, const Module& package, bool is_unreached,
                                   std::set<std::string>& tried) {
  // On Windows each import names its DLL, so no other can stand in.
  if (m_world.system.os() == Os::windows || !tried.insert(fault.missing.front()).second ||
      (!is_unreached && !loads_unknown_libraries(package.top_name())))
    return false;
  Strings candidates;
  for (const LoadedObject* object : m_native->objects()) candidates.push_back(object->file().path);
  for (const NativeFile& file : m_world.contents_of(package).native_files) candidates.push_back(file.path);
  return std::any_of(candidates.begin(), candidates.end(), [&](const std::string& path) {
    const LibraryFile& file = m_world.libraries.open(path);
    // Another copy of the library that lacks the symbol would not be loaded beside it.
    return m_world.system.accepts(file) && file.library->exports(fault.missing.front()) &&
           (fault.name.empty() || file.library->own_name() != fault.name) &&
           m_native->open(path, {.global = true}).succeeded();
  });
}

}  // namespace stackmend::python
