// Import statements. The ImportProcess tells whether an installed module imports, libraries included; here
// its body is run for what calls and conditions add to that.
#include <utility>

#include "base/encoding.h"
#include "base/format.h"
#include "base/path.h"
#include "simulate/python/benefit_of_doubt.h"
#include "simulate/trace/tracer.h"

namespace stackmend::trace {
namespace {

using python::LinkedStep;

std::string_view exception_of(const python::Failure& failure) {
  if (failure.exception == python::k_module_not_found) return "ModuleNotFoundError";
  if ((failure.exception & python::k_import_error) != 0) return "ImportError";
  if (failure.exception == python::k_attribute_error) return "AttributeError";
  return failure.exception == python::k_os_error ? "OSError" : "";
}

bool imports_any(const std::vector<LinkedStep>& steps,
                 const std::function<bool(const python::Module&)>& counts) {
  return std::ranges::any_of(steps, [&](const LinkedStep& step) {
    return (step.module != nullptr && counts(*step.module)) || imports_any(step.details().steps, counts);
  });
}

}  // namespace

void Tracer::import_statement(const Node& node) {
  for (const Node& alias : node) {
    frame().line = alias.line;
    const std::string name = python::absolute_name(alias.text, {});
    ModuleObject* module = import_module(implicit_name(name));
    if (module != nullptr && alias.first == nullptr && contains(name, ".")) {
      const std::string top = implicit_name(std::string(before(name, ".")));
      module = find_module(top) != nullptr ? find_module(top) : &external_module(top);
    }
    bind(alias.first != nullptr ? alias.first->text : before(alias.text, "."),
         module != nullptr ? Value::of(Kind::module, module) : Value());
  }
}

// Python 2 looks beside the importer first.
std::string Tracer::implicit_name(const std::string& name) {
  if (!m_world.environment.interpreter.is_python2() ||
      here().globals.names.find("absolute_import") != nullptr)
    return name;
  const std::string package = python::absolute_name(".", {here().name, "", !here().directories.empty()});
  const bool is_beside =
      !package.empty() && find_module(compose("{}.{}", package, before(name, "."))) != nullptr;
  return is_beside ? package + "." + name : name;
}

void Tracer::from_import(const Node& node) {
  std::string name = python::absolute_name(node.text, {here().name, "", !here().directories.empty()});
  if (!node.text.starts_with('.')) name = implicit_name(name);
  if (name.empty()) may_raise(true);
  ModuleObject* origin = name.empty() ? nullptr : import_module(name);
  for (const Node& alias : node) {
    frame().line = alias.line;
    if (alias.text == "*") {
      import_star(origin != nullptr ? *origin : external_module("<unknown>"));
    } else if (!m_run.thrown) {
      bind(alias.first != nullptr ? alias.first->text : alias.text,
           origin != nullptr ? import_name(*origin, alias.text) : Value());
    }
  }
}

Value Tracer::import_name(ModuleObject& origin, std::string_view name) {
  const Value reference{.kind = Kind::reference, .text = name, .object = &origin};
  const bool is_own = !origin.is_local && origin.top_name() == here().top_name();
  const bool is_unchecked = m_run.is_covered || (m_run.regions.empty() && m_run.encounters == nullptr);
  const std::string child = origin.directories.empty() ? "" : compose("{}.{}", origin.name, name);
  if (is_unchecked && !(here().is_eager && (is_lazy(origin) || !child.empty()))) return reference;
  // A package that is still running has not yet bound the module that it imports from itself.
  const bool is_bound = origin.is_local ? origin.globals.names.find(name) != nullptr
                                        : origin.installed != nullptr &&
                                              m_world.finder.summary_of(*origin.installed).space.binds(name);
  if (!child.empty() && !is_bound && find_module(child) != nullptr) {
    ModuleObject* module = import_module(child);
    if (origin.is_local || origin.state != ModuleObject::State::done)
      return module != nullptr ? Value::of(Kind::module, module)
                                     .doubted(!origin.is_local && &origin != &here() && !origin.stars.empty())
                               : Value();
  }
  if ((is_own || is_unchecked) && !is_lazy(origin)) return reference;
  const Fault* fault = nullptr;
  m_run.is_importing = true;
  Value value = module_attribute(origin, name, &fault);
  m_run.is_importing = false;
  if (value.kind == Kind::absent && fault != nullptr) fail(*fault, "ImportError");
  // The source may bind it only in a branch that is not taken.
  const Value real = value.kind == Kind::reference && !m_run.regions.empty() ? resolve(value) : value;
  const bool is_standard =
      real.kind == Kind::external && m_world.history.look_up(real.text).presence == Presence::present;
  if (!is_standard && (real.kind <= Kind::absent || real.kind == Kind::external || real.may_be_absent))
    may_raise(true);
  value.may_be_absent = false;
  return value.kind == Kind::absent ? Value() : value;
}

// It may rebind any public name. Nobody exports a module under another module's usual name.
void Tracer::import_star(ModuleObject& origin) {
  Slots& own = frame().scope->names;
  const python::Namespace* space =
      origin.installed != nullptr ? &m_world.finder.summary_of(*origin.installed).space : nullptr;
  for (size_t i = 0; i < own.all().size(); ++i) {
    const auto [name, value] = own.all()[i];
    if (name.starts_with('_') || value.kind == Kind::absent ||
        (space != nullptr && space->all && !includes(*space->all, name)))
      continue;
    const Value* local = origin.is_local ? origin.globals.names.find(name) : nullptr;
    const bool is_closed = origin.is_local ? origin.stars.empty() && !origin.globals.names.is_open
                                           : space != nullptr && !space->is_open && space->stars.empty();
    const bool binds = local != nullptr || (space != nullptr && space->binds(name));
    if (local != nullptr && local->is_same(value)) continue;
    if (binds) {
      set(own, name, value.kind == Kind::module && local == nullptr ? value.doubted() : Value());
    } else if (!is_closed && value.kind != Kind::module && (here().is_local || value.is_scalar())) {
      set(own, name, value.doubted(value.kind != Kind::function && value.kind != Kind::class_));
    }
  }
  (frame().scope == &here().globals ? here().stars : here().listed_stars).push_back(&origin);
}

ModuleObject* Tracer::import_module(const std::string& name, bool is_optional) {
  if (m_run.thrown) return nullptr;
  if (const auto registered = m_registered.find(name); registered != m_registered.end())
    return registered->second.is(Kind::module) ? &registered->second.as<ModuleObject>() : nullptr;
  const std::string top_name(before(name, "."));
  ModuleObject* top = find_module(top_name);
  if (top != nullptr && top->is_local) return import_from_project(name);
  note_use({.name = name}, true);
  if (m_registered.contains(top_name) || (top == nullptr && may_be_installed_later(top_name))) {
    may_raise(true);
    return nullptr;
  }
  ModuleObject* module = find_module(name);
  if (m_program.is_uninstalled &&
      (top == nullptr || top->installed == nullptr || module == nullptr || module->installed->path.empty())) {
    may_raise(true);
    const Fault* fault = contains(name, ".") || top == nullptr ? lacking_in_history(name) : nullptr;
    if (fault == nullptr) return module != nullptr ? module : &external_module(name);
    fail(*fault, "ModuleNotFoundError");
    return nullptr;
  }
  if (!import_installed(name, module, is_optional)) return nullptr;
  if (module == nullptr) return &external_module(name);
  if (is_sure() && m_run.encounters != nullptr) import_in_turn(*module);
  return m_run.thrown ? nullptr : module;
}

ModuleObject* Tracer::import_from_project(const std::string& name) {
  ModuleObject* module = nullptr;
  for (size_t end = 0; end != std::string::npos && !m_run.thrown;) {
    end = name.find('.', end + 1);
    const std::string part = name.substr(0, end);
    ModuleObject* const parent = module;
    module = find_module(part);
    if (module == nullptr) {
      const bool is_plain = here().is_local && !m_has_unknown_path && !parent->directories.empty() &&
                            parent->globals.names.find(part.substr(part.rfind('.') + 1)) == nullptr &&
                            !contains(parent->source, "sys.modules") &&
                            !contains(parent->source, "__path__") && !m_installs_packages;
      is_plain ? fail(new_fault(Fault::Kind::local_module, part, nullptr), "ModuleNotFoundError")
               : may_raise(true);
      return nullptr;
    }
    if (module->is_local) import_local(*module);
  }
  return m_run.thrown ? nullptr : module;
}

// False if the module itself is not there.
bool Tracer::import_installed(const std::string& name, const ModuleObject* module, bool is_optional) {
  const bool is_standard =
      module != nullptr && module->installed != nullptr &&
      (module->installed->is_standard() || (module->installed->path.empty() && module->directories.empty()));
  const bool is_in_try =
      std::ranges::any_of(m_run.regions, [](const Region& each) { return each.statement != nullptr; });
  if (m_run.is_covered) return true;
  const bool is_reported = m_run.encounters != nullptr && !is_muted() && (is_sure() || here().is_local);
  if (!is_reported && module != nullptr) {
    // One that has failed in the process would fail again.
    const bool is_known =
        is_standard || (module->installed != nullptr && m_sure_process.has_imported(*module->installed));
    if (is_in_try && !is_known) may_raise(true);
    return true;
  }
  const bool is_sure_import = is_reported && is_sure() && m_is_main;
  python::ImportProcess& process = is_sure_import ? m_sure_process : m_possible_process;
  if (!is_reported && contains(name, ".") && find_module(std::string(before(name, "."))) != nullptr) {
    may_raise(true);
    return true;
  }
  const python::Failures failures =
      process.import(name, here().is_local ? nullptr : here().installed, frame().line);
  const bool has_failed = judge_failures(failures, name, process, is_optional);
  if (module == nullptr && !has_failed) may_raise(true);
  return !m_run.thrown && (module != nullptr || !has_failed);
}

bool Tracer::judge_failures(const python::Failures& failures, const std::string& imported,
                            const python::ImportProcess& process, bool is_optional) {
  bool has_failed = false;
  for (const python::Failure& failure : failures) {
    if (m_run.thrown) break;
    if (failure.fault == nullptr) {
      may_raise(true);
      return has_failed;
    }
    const python::ImportFault& found = *failure.fault;
    const bool is_patched = found.kind == python::ImportFault::Kind::missing_name &&
                            (installed_module(*found.provider).patches.find(found.name) != nullptr ||
                             installed_module(*found.provider).patches.is_open);
    const bool is_supplied = found.kind == python::ImportFault::Kind::missing_module &&
                             (m_registered.contains(found.name) ||
                              (found.provider == nullptr &&
                               (may_be_installed_later(found.name) || find_module(found.name) != nullptr)));
    const auto [verdict, is_new] =
        m_supplied.try_emplace(found.dotted_name() + (found.importer != nullptr ? found.importer->name : ""));
    if (is_new) verdict->second = python::may_have_been_supplied(found, process, m_world);
    if (is_patched || is_supplied || verdict->second ||
        (found.is_own && !here().is_local && found.load == nullptr)) {
      may_raise(true);
      continue;
    }
    Fault& fault = new_fault(Fault::Kind::import, found.dotted_name(), nullptr);
    fault.failure = failure;
    fault.process = &process;
    fault.imported = imported;
    fault.user = found.importer != nullptr ? m_world.packages.owner_of(found.importer->path) : nullptr;
    fault.is_in_history = found.load != nullptr || !found.is_absent_package();
    if (!failure.stops_import()) {
      record({&fault, way(), false});
      continue;
    }
    has_failed = true;
    fail(fault, exception_of(failure), !is_optional || !found.is_absent_package());
  }
  return has_failed;
}

// Each importer meets what the module has met.
void Tracer::pass_on(const ModuleObject& module) {
  if (module.has_raised) may_raise(true);
  for (size_t i = 0; i < module.encounters.size() && !m_run.thrown; ++i) {
    Encounter encounter = module.encounters[i];
    const python::Way own = way();
    encounter.way.insert(encounter.way.begin(), own.begin(), own.end());
    if (!encounter.is_sure) {
      // A `try` around the import copes with it, if it happens.
      Thrown probe{.types = encounter.exception};
      if (!find_catcher(probe) || m_run.regions[*probe.catcher].survives == Region::Catches::nothing)
        record(std::move(encounter));
      continue;
    }
    throw_exception({.types = encounter.exception, .encounter = encounter, .is_trusted = true});
  }
}

void Tracer::import_local(ModuleObject& module) {
  if (module.state == ModuleObject::State::running) return;
  const bool was_main = std::exchange(m_is_main, m_is_main && is_sure());
  run_module(module, true);
  m_is_main = was_main;
  if (module.path.empty() && module.directories.empty()) may_raise(true);
  // What it does may raise anything but an ImportError.
  may_raise();
  pass_on(module);
}

void Tracer::import_in_turn(ModuleObject& module) {
  constexpr int k_deepest_import = 700;
  const python::Module* installed = module.installed;
  if (installed == nullptr || installed->is_standard() || module.is_local || m_depth > k_deepest_import)
    return;
  if (installed->parent != nullptr) import_in_turn(installed_module(*installed->parent));
  if (installed->kind != python::Module::Kind::source || m_run.thrown) return;
  if (std::exchange(module.is_imported, true)) {
    if (module.state != ModuleObject::State::running && !module.is_being_walked) pass_on(module);
    return;
  }
  // OpenCV's __init__ puts its own directory on sys.path, and imports the extension of its name from there.
  const bool may_swap_itself = installed->parent == nullptr && installed->is_package() &&
                               m_world.finder.summary_of(*installed).edits_sys_path;
  if (may_swap_itself &&
      m_world.finder.find_child(*installed, module.name).kind == python::Module::Kind::extension) {
    const bool was_covered = std::exchange(m_run.is_covered, false);
    import_installed(compose("{0}.{0}", module.name), &module, false);
    m_run.is_covered = was_covered;
  }
  m_depth += 3;
  if (module.state == ModuleObject::State::unread && is_worth_running(module)) {
    run_module(module, true);
  } else {
    module.is_being_walked = true;
    isolated(module.globals, &module.encounters, [&] {
      for (const LinkedStep& step : m_world.graph.steps_of(*installed)) {
        frame().line = step.line;
        step.for_each_module([&](const python::Module& each) { import_in_turn(installed_module(each)); });
        m_run.thrown.reset();
      }
      return Value();
    });
    module.is_being_walked = false;
  }
  m_depth -= 3;
  pass_on(module);
}

// A package that is as new as all that it requires was tested with them.
bool Tracer::is_settled(const Package* package) {
  const auto [known, is_new] = m_settled.try_emplace(package);
  if (is_new)
    known->second = package != nullptr && m_world.history.is_of_one_time_with_requirements(*package);
  return known->second;
}

bool Tracer::is_worth_running(const ModuleObject& module) {
  constexpr size_t k_files_of_a_small_package = 400;
  if (module.package == nullptr) return true;
  const bool settled = is_settled(module.package);
  if (!settled &&
      (module.package->files.size() < k_files_of_a_small_package || module.installed->parent == nullptr))
    return true;
  return imports_any(m_world.graph.steps_of(*module.installed), [&](const python::Module& other) {
    if (other.is_standard() || other.path.empty() ||
        is_one_of(other.top_name(), {module.top_name(), "typing_extensions"}))
      return false;
    // What it does not require may be of any time.
    const Package* optional = settled ? installed_module(other).package : nullptr;
    return !settled ||
           (optional != nullptr && !m_world.packages.requires_package(*module.package, optional->key) &&
            (!m_world.history.knows_module(other.top_name()) ||
             m_world.history.may_be_much_later(*optional, *module.package)));
  });
}

bool Tracer::read_source(ModuleObject& module) {
  constexpr uint64_t k_largest_source = 16 << 20;
  const FileView& files = m_world.machine.files;
  if (const auto notebook = m_program.notebooks.find(module.path); notebook != m_program.notebooks.end()) {
    module.source = notebook->second.source;
    return true;
  }
  const bool is_too_large = module.is_local && files.status(module.path).size > k_largest_source;
  std::optional<std::string> text = is_too_large      ? std::nullopt
                                    : module.is_local ? files.read_text(module.path)
                                                      : files.read(module.path);
  if (text) module.source = std::move(*text);
  if (module.source.starts_with("\xEF\xBB\xBF")) module.source.erase(0, 3);
  if (!text && module.is_local)
    m_trace.unknown.push_back(
        {module.path, is_too_large ? "it is larger than 16 MB" : "the file cannot be read", m_is_main});
  return text.has_value();
}

// False if this Python refuses the file, or if it cannot be parsed.
bool Tracer::check_syntax(ModuleObject& module) {
  const bool is_read = !m_local_sources.emplace(module.path, module.source).second;
  python::Dialect dialect = python::dialect_of(module.source);
  const std::optional<python::SyntaxFault> found =
      dialect.fault_under(python::series_of(m_world.environment.interpreter.version));
  const uint32_t error_line = dialect.error_line;
  if (found) {
    Fault& fault = new_fault(Fault::Kind::syntax, module.path, nullptr);
    fault.syntax = *found;
    frame().line = found->line;
    fail(fault, "SyntaxError");
  } else if (error_line != 0) {
    m_trace.unknown.push_back(
        {module.path,
         compose("it {} at line {}, so it was not checked",
                 dialect.is_too_deep ? "is nested too deeply" : "cannot be parsed", error_line),
         m_is_main});
  }
  if (!is_read) m_trace.files.emplace_back(module.path, std::move(dialect));
  return error_line == 0;
}

void Tracer::run_module(ModuleObject& module, bool is_eager) {
  if (module.state != ModuleObject::State::unread) return;
  module.state = ModuleObject::State::running;
  module.is_eager = is_eager;
  module.globals.module = &module;
  Slots& names = module.globals.names;
  names.is_open = module.path.empty() ? module.directories.empty() : !read_source(module);
  module.tree = python::parse(module.source);
  names.is_open |= module.tree.error_line != 0;
  m_modules_read.push_back(&module);
  if (names.find("__name__") == nullptr) names.at("__name__") = Value::of_text(module.name);
  names.at("__file__") = Value::of_text(module.path);
  names.at("__package__") =
      Value::of_text(keep_text(python::absolute_name(".", {module.name, "", !module.directories.empty()})));
  const size_t first_step = m_steps;
  const size_t first_package_step = m_package_steps;
  m_depth += 4;
  isolated(module.globals, is_eager ? &module.encounters : nullptr, [&] {
    if (!is_eager) m_run.batch->is_done = true;
    if (module.is_local && !module.path.empty() && !check_syntax(module)) {
      names.is_open = true;
      return Value();
    }
    block(*module.tree.root);
    module.has_raised = m_run.has_raised;
    return Value();
  });
  m_depth -= 4;
  if (!module.is_local) m_package_steps = first_package_step + (m_steps - first_step);
  module.state = ModuleObject::State::done;
}

}  // namespace stackmend::trace
