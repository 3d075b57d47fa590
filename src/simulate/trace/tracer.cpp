// Runs the entry points, and keeps what they meet.
#include "simulate/trace/tracer.h"

#include "base/format.h"
#include "base/path.h"

namespace stackmend::trace {
namespace {

// `.name = `, or the name in quotes on a line that sets attributes by name.
bool assigns_attribute(std::string_view source, std::string_view name, bool counts_self) {
  for (size_t at = source.find(name); at != std::string_view::npos; at = source.find(name, at + 1)) {
    const std::string_view rest = source.substr(at + name.size());
    if (at == 0 || rest.empty() || is_word_character(rest[0])) continue;
    const std::string_view head = source.substr(0, at);
    if ((head.back() == '"' || head.back() == '\'') && rest[0] == head.back()) {
      const std::string_view start = head.substr(head.rfind('\n') + 1);
      if (contains(start, "setattr") || contains(start, "__dict__") || contains(start, "patch")) return true;
    }
    const bool is_of_self = head.ends_with("self.");
    if (head.back() != '.' || (is_of_self && !counts_self)) continue;
    const std::string_view line = trim(before(rest, "\n"));
    if (line.starts_with('=') && !line.starts_with("==")) return true;
    if (is_of_self && (line.starts_with(',') || line.starts_with(':')) && contains(line, " = ")) return true;
  }
  return false;
}

}  // namespace

Tracer::Tracer(const python::World& world, const Program& program, python::ImportProcess& sure,
               python::ImportProcess& possible)
    : m_world(world),
      m_program(program),
      m_sure_process(sure),
      m_possible_process(possible),
      m_runtime{world.machine, world.environment.interpreter} {}

Trace Tracer::run() {
  for (const EntryPoint& entry : m_program.entry_points) run_entry_point(entry);
  m_is_main = m_has_ended = false;
  run_unreached_functions();
  return std::move(m_trace);
}

void Tracer::run_entry_point(const EntryPoint& entry) {
  const auto read = m_local_sources.find(entry.path);
  if (read != m_local_sources.end() && !entry.is_main && !contains(read->second, "__main__")) return;
  const auto notebook = m_program.notebooks.find(entry.path);
  m_notebook = notebook != m_program.notebooks.end() ? &notebook->second : nullptr;
  m_is_main = entry.is_main;
  m_may_have_ended = m_has_ended = false;
  m_has_unknown_path = m_notebook != nullptr && m_notebook->changes_search_path;
  m_installs_packages = m_notebook != nullptr && m_notebook->installs_unknown;
  m_last_paths.clear();
  m_top_level.clear();
  std::string directory(parent_path(entry.path));
  const size_t packages = std::ranges::count(entry.module, '.') + (file_name(entry.path) == "__init__.py");
  for (size_t i = 0; i < packages && !entry.module.empty(); ++i)
    directory = std::string(parent_path(directory));
  m_first_paths = {directory};

  ModuleObject& main = make<ModuleObject>();
  main.name = "__main__";
  main.is_local = true;
  main.globals.module = &main;
  std::vector<Encounter> encounters;
  isolated(main.globals, &encounters, [&] {
    if (entry.kind == EntryPoint::Kind::module) {
      ModuleObject* module = import_module(entry.module);
      Value callee = module != nullptr ? Value::of(Kind::module, module) : Value();
      for (const std::string_view part : split(entry.function, '.')) {
        if (!part.empty()) callee = attribute(callee, part);
      }
      return entry.function.empty() ? Value() : call(callee, {});
    }
    if (contains(entry.module, ".")) import_module(entry.module.substr(0, entry.module.rfind('.')));
    // Relative imports go by its name, and the run by `__name__`.
    ModuleObject& script = make<ModuleObject>();
    script.name = entry.module.empty() ? "__main__" : entry.module;
    script.path = entry.path;
    script.is_local = true;
    script.globals.names.at("__name__") = Value::of_text("__main__");
    import_local(script);
    return Value();
  });
  keep(encounters, &entry);
}

// Callbacks, and the methods that a framework calls.
void Tracer::run_unreached_functions() {
  std::unordered_map<const Class*, Value> specimens;
  for (size_t i = 0; i < m_local_functions.size(); ++i) {
    Function& function = *m_local_functions[i];
    const Code& code = code_of(function);
    if (code.sure_entries + code.doubtful_entries > 0) continue;
    std::vector<Encounter> encounters;
    isolated(*function.scope, &encounters, [&] {
      Arguments arguments{.has_more_positional = true, .has_more_keywords = true};
      const std::vector<Parameter>& parameters = parameters_of(function);
      if (function.owner != nullptr && !parameters.empty() && parameters[0].name == "self") {
        const auto [specimen, is_new] = specimens.try_emplace(function.owner);
        if (is_new) specimen->second = new_instance(*function.owner);
        escape(specimen->second);
        arguments.positional = {specimen->second};
      }
      perhaps([&] { await(call_function(function, std::move(arguments))); }, function.is_guarded);
      return Value();
    });
    keep(encounters, nullptr);
  }
}

void Tracer::keep(const std::vector<Encounter>& encounters, const EntryPoint* entry) {
  for (Encounter encounter : encounters) {
    encounter.is_sure &= entry != nullptr;
    encounter.entry = entry;
    m_trace.encounters.push_back(std::move(encounter));
  }
}

python::Way Tracer::way() const {
  python::Way places;
  for (const Frame* each = m_run.frame; each != nullptr; each = each->caller) {
    const ModuleObject& module = each->module();
    if (module.path.empty() || each->line == 0) continue;
    const std::string_view function = each->function != nullptr ? each->function->node->text : "";
    places.push_back({module.path, each->line, std::string(function), module.is_local});
  }
  std::ranges::reverse(places);
  return places;
}

Fault& Tracer::new_fault(Fault::Kind kind, std::string name, const Package* provider) {
  Fault& fault = m_trace.faults.emplace_back();
  fault.kind = kind;
  fault.highlight = last_part_of(name);
  fault.user = here().package;
  fault.provider = provider;
  fault.need = {.name = name,
                .user = fault.user != nullptr ? fault.user->key : "",
                .provider = provider != nullptr ? provider->key : "python"};
  fault.name = std::move(name);
  return fault;
}

void Tracer::fail(const Fault& fault, std::string_view exception, bool is_sure) {
  Thrown thrown{.types = exception_names(Value::of_text(exception, Kind::external)),
                .encounter = Encounter{&fault, way(), is_sure},
                .is_trusted = is_sure};
  if (is_sure) return throw_exception(std::move(thrown));
  perhaps([&] { throw_exception(std::move(thrown)); });
}

void Tracer::record(Encounter encounter) {
  // More add nothing that the user could act on.
  constexpr size_t k_most_encounters = 256;
  if (m_run.encounters == nullptr || is_muted()) return;
  encounter.is_sure &= is_sure();
  const auto is_same = [&](const Encounter& each) {
    const python::ImportFault* failed = encounter.fault->failure.fault;
    if (each.fault == encounter.fault || (failed != nullptr && each.fault->failure.fault == failed))
      return true;
    return each.fault->name == encounter.fault->name && each.fault->detail == encounter.fault->detail &&
           each.fault->user == encounter.fault->user && each.fault->kind == encounter.fault->kind &&
           each.fault->failure.is_raised() == encounter.fault->failure.is_raised();
  };
  std::vector<Encounter>& known = *m_run.encounters;
  const auto same = std::ranges::find_if(known, is_same);
  if (same != known.end() && (same->is_sure || !encounter.is_sure)) return;
  if (same != known.end()) known.erase(same);
  if (known.size() < k_most_encounters || encounter.is_sure) known.push_back(std::move(encounter));
}

namespace {

std::string_view exception_without(const ApiNeed& need, bool is_import) {
  if (is_import) return "ModuleNotFoundError";
  if (need.kind == ApiNeed::Kind::call) return "TypeError";
  return need.name.starts_with(k_python_2_builtin) ? "NameError" : "AttributeError";
}

}  // namespace

void Tracer::note_use(ApiNeed need, bool is_import) {
  if (!here().is_local || here().path.empty() || (!m_program.is_uninstalled && !is_import)) return;
  Thrown probe{.types = exception_names(Value::of_text(exception_without(need, is_import), Kind::external))};
  const bool is_guarded = is_muted() || (find_catcher(probe) &&
                                         m_run.regions[*probe.catcher].survives != Region::Catches::nothing);
  const std::string top(before(need.name, "."));
  const python::Module& provider = m_world.finder.find(top);
  const bool is_standard =
      provider.is_standard() || (provider.exists() && provider.entry == nullptr && provider.path.empty());
  if (is_import && !is_guarded && !is_standard) add_once(m_trace.imported, top);
  if (!m_program.is_uninstalled) return;

  Use use{std::move(need),
          is_import,
          is_standard,
          Use::Certainty::possible,
          {here().path, frame().line, "", true}};
  if (is_sure() && m_is_main) use.certainty = Use::Certainty::sure;
  if (is_guarded) use.certainty = Use::Certainty::guarded;
  const std::string key =
      compose("{} {} {} {}", use.need.name, static_cast<int>(use.need.kind),
              use.need.positional_count.value_or(~size_t{0}), join(use.need.keywords, ","));
  const auto [known, is_new] = m_uses.try_emplace(key, m_trace.uses.size());
  if (is_new) return m_trace.uses.push_back(std::move(use));
  Use& first = m_trace.uses[known->second];
  use.is_import |= first.is_import;
  if (use.certainty < first.certainty) first = std::move(use);
}

// Whether code that was not followed may have supplied an attribute: that of the project, of the package that
// asks, or of a class that has a part in it.
bool Tracer::may_be_assigned(std::string_view name, const Class* holder) {
  const std::string key = compose("{} {} {} {} {}", name, is_reporting(), m_local_sources.size(),
                                  here().top_name(), holder != nullptr ? holder->name : "");
  if (const auto known = m_assigned.find(key); known != m_assigned.end()) return known->second;
  std::set<std::string_view> involved = {here().top_name()};
  for (const Class* each : holder != nullptr ? holder->order : std::vector<Class*>())
    involved.insert(before(each->name, "."));
  const auto assigns = [&](std::string_view source) {
    return assigns_attribute(source, name, holder != nullptr);
  };
  const auto is_holders = [&](const ModuleObject* module) {
    return holder != nullptr && std::ranges::any_of(holder->order, [&](const Class* each) {
             return each->node != nullptr && each->outer->module == module;
           });
  };
  const bool in_read = std::ranges::any_of(m_modules_read, [&](const ModuleObject* module) {
    return (module->is_local || module == &here() || is_holders(module)) && assigns(module->source);
  });
  // Elsewhere `self.name` is another class's.
  const bool in_imported =
      !in_read && is_reporting() &&
      std::ranges::any_of(m_sure_process.modules(), [&](const python::Module* module) {
        return module->kind == python::Module::Kind::source && !module->is_standard() &&
               involved.contains(module->top_name()) &&
               assigns_attribute(m_world.machine.files.read(module->path).value_or(""), name, false);
      });
  return m_assigned[key] = in_read || in_imported;
}

// moviepy, for one, adds its effects to its classes by `exec`.
bool Tracer::may_get_members(const Class& type) {
  const auto [known, is_new] = m_assigned.try_emplace(type.name);
  if (!is_new) return known->second;
  const auto may_add = [&](const python::Module* module) {
    const auto is_its = [&](const Class* each) { return before(each->name, ".") == module->top_name(); };
    if (module->kind != python::Module::Kind::source) return std::ranges::any_of(type.order, is_its);
    if (std::ranges::none_of(type.order, is_its) && module->top_name() != here().top_name()) return false;
    const std::string source = m_world.machine.files.read(module->path).value_or("");
    return contains(source, "exec(") || contains(source, "setattr(");
  };
  return known->second = std::ranges::any_of(m_sure_process.modules(), may_add) ||
                         std::ranges::any_of(m_possible_process.modules(), may_add);
}

std::string_view Tracer::keep_text(std::string text) {
  m_text_bytes += text.size();
  return m_texts.emplace_back(std::move(text));
}

Trace trace_program(const python::World& world, const Program& program, python::ImportProcess& sure,
                    python::ImportProcess& possible) {
  return Tracer(world, program, sure, possible).run();
}

}  // namespace stackmend::trace
