#include "simulate/python/import_graph.h"

#include "base/answer_book.h"
#include "knowledge/python_facts.h"

namespace stackmend::python {
namespace {

bool is_within(const Module& module, const Module& package) {
  const Module* each = &module;
  while (each != nullptr && each != &package) each = each->parent;
  return each != nullptr;
}

// The importer's own packages have begun to run before it.
void drop_own_packages(const Module& importer, LinkedStep& linked) {
  const Module* each = linked.module;
  for (linked.depth = 0; each != nullptr && !is_within(importer, *each); each = each->parent) ++linked.depth;
  if (!linked.details().submodules.empty())
    std::erase_if(linked.add_details().submodules,
                  [&](auto* submodule) { return is_within(importer, *submodule); });
}

bool does_nothing(const LinkedStep& linked) {
  return linked.depth == 0 && linked.details().submodules.empty() && linked.details().faults.empty();
}

}  // namespace

const LinkedStep::Details LinkedStep::k_no_details;

const std::vector<LinkedStep>& ImportGraph::steps_of(const Module& module) const {
  return m_steps.get(module.number, [&] { return link(module, m_finder.take_steps(module), false); });
}

LinkedStep ImportGraph::link_import(const std::string& name, const Module* importer, uint32_t line) const {
  LinkedStep linked(Step::Kind::import, line);
  link_module(importer, name, line, linked);
  return linked;
}

std::vector<LinkedStep> ImportGraph::link(const Module& importer, std::vector<Step> steps,
                                          bool in_try) const {
  std::vector<LinkedStep> result;
  result.reserve(steps.size());
  for (Step& step : steps) {
    LinkedStep linked(step.kind, step.line);
    if (step.kind == Step::Kind::import) {
      link_import_step(importer, step, linked);
      if (!in_try) drop_own_packages(importer, linked);
      if (!in_try && does_nothing(linked)) continue;
    } else if (step.kind == Step::Kind::read_attribute) {
      link_attribute(importer, step.target, linked);
      if (does_nothing(linked)) continue;
    } else {
      if (step.kind == Step::Kind::raise && !step.target.empty() && !importer.is_standard())
        linked.add_details().faults = {{ImportFault::Kind::syntax, &importer, step.line, &importer,
                                        step.target, nullptr, false, /*is_own=*/true}};
      linked.add_details().steps = link(importer, std::exchange(step.steps, {}), true);
      linked.add_details().step = std::move(step);
    }
    // The standard library is taken to be whole; only its own probes need an answer.
    if (!linked.details().faults.empty() && importer.is_standard() && !in_try)
      std::erase_if(linked.add_details().faults, [](const ImportFault& each) { return each.is_own; });
    result.push_back(std::move(linked));
  }
  return result;
}

void ImportGraph::link_import_step(const Module& importer, const Step& step, LinkedStep& linked) const {
  const std::string package = step.is_relative ? "" : implicit_package(importer, step.target);
  const Module* provider = package.empty() ? link_module(&importer, step.target, step.line, linked)
                                           : link_module(&importer, package + step.target, step.line, linked);
  if (provider != nullptr && !step.names.empty()) link_names(importer, *provider, step, linked);
}

// Python 2 looks beside the importer first. Returns the prefix that this adds.
std::string ImportGraph::implicit_package(const Module& importer, std::string_view name) const {
  const Module* package = importer.is_package() ? &importer : importer.parent;
  if (!m_finder.environment().interpreter.is_python2() || package == nullptr ||
      m_finder.summary_of(importer).space.binds("absolute_import")) {
    return "";
  }
  return m_finder.find_child(*package, before(name, ".")).exists() ? package->name + "." : "";
}

bool ImportGraph::are_one_package(const Module* importer, const Module* provider) const {
  if (importer == nullptr || provider == nullptr) return false;
  if (importer->is_standard() && provider->is_standard()) return true;
  if (importer->top_name() != provider->top_name() || importer->entry != provider->entry) return false;
  // Several packages may share a namespace such as `google`.
  const Module* top = provider;
  while (top->parent != nullptr) top = top->parent;
  return top->kind != Module::Kind::namespace_package ||
         (!provider->path.empty() &&
          m_packages.owner_of(importer->path) == m_packages.owner_of(provider->path));
}

// Whether a module that is not on disk may have been put into sys.modules by one of its ancestors.
bool ImportGraph::may_be_registered(const Module& absent) const {
  const std::string name(absent.last_name());
  if (absent.parent == nullptr) return false;
  return may_be_registered_by_files(absent) && !m_names.history_lacks(*absent.parent, name);
}

bool ImportGraph::may_be_registered_by_files(const Module& absent) const {
  const std::string name(absent.last_name());
  const Namespace& space = m_finder.summary_of(*absent.parent).space;
  const auto is_extension_with_it = [&](const std::string& origin) {
    const Module& module = m_finder.find(origin);
    return module.kind == Module::Kind::extension && m_names.extension_mentions(module, name);
  };
  if (absent.parent->kind == Module::Kind::source && !absent.parent->is_package() && space.is_open)
    return true;
  if (space.binds(name) || std::any_of(space.stars.begin(), space.stars.end(), is_extension_with_it))
    return true;
  for (const Module* ancestor = absent.parent; ancestor != nullptr; ancestor = ancestor->parent) {
    const ModuleSummary& summary = m_finder.summary_of(*ancestor);
    if (ancestor->kind == Module::Kind::extension || summary.redirects_imports || summary.error_line != 0)
      return true;
    // A lazy stand-in for a package still loads its modules from the directory. A package with next to none
    // is an alias.
    constexpr size_t k_few_modules = 5;
    if (summary.replaces_itself &&
        (ancestor != absent.parent || !ancestor->is_package() ||
         m_finder.module_names_in(ancestor->directories.front()).size() < k_few_modules))
      return true;
    if (!summary.writes_sys_modules) continue;
    const auto names_it = [&] {
      const std::string source = m_finder.files().read(ancestor->path).value_or("");
      return contains_word(source, name) || contains(source, "walk_packages") ||
             contains(source, "iter_modules");
    };
    if (ask_if(m_finder.files(), ancestor->path, {"may register", name}, names_it)) return true;
  }
  return false;
}

const Module* ImportGraph::link_module(const Module* importer, const std::string& name, uint32_t line,
                                       LinkedStep& linked) const {
  const Module& wanted = m_finder.find(name);
  const Module* module = nullptr;  // the outermost that is absent
  for (const Module* each = &wanted; each != nullptr; each = each->parent) {
    if (!each->exists()) module = each;
  }
  linked.module = module != nullptr ? module->parent : &wanted;
  for (const Module* each = linked.module; each != nullptr; each = each->parent) ++linked.depth;
  if (module != nullptr) {
    if (may_be_registered(*module)) return nullptr;
    const bool is_standard_probe = importer != nullptr && importer->is_standard() &&
                                   module->parent == nullptr &&
                                   (m_finder.environment().interpreter.builtin_modules.empty() ||
                                    library_needed_by(module->name).empty());
    linked.add_details().faults.push_back(
        {.importer = importer,
         .line = line,
         .provider = module->parent,
         .name = module->name,
         .is_own = is_standard_probe || are_one_package(importer, module->parent)});
    return nullptr;
  }
  return &wanted;
}

void ImportGraph::link_names(const Module& importer, const Module& provider, const Step& step,
                             LinkedStep& linked) const {
  const bool is_own = are_one_package(&importer, &provider);
  // Within one package only a submodule can be missing for a reason that the user can mend.
  if (is_own && !provider.is_package()) return;
  const Namespace& space = m_finder.summary_of(provider).space;
  for (const auto& [name, line] : step.names) {
    ImportFault fault{.importer = &importer, .line = line, .provider = &provider, .is_own = is_own};
    if (is_own || provider.kind == Module::Kind::namespace_package) {
      if (space.binds(name) || includes(space.lazy_names, name)) continue;
      const Module& child = m_finder.find_child(provider, name);
      if (child.exists()) linked.add_details().submodules.push_back(&child);
      const bool is_plain = provider.kind == Module::Kind::namespace_package
                                ? provider.parent == nullptr
                                : !space.is_open && space.stars.empty();
      if (child.exists() || !is_plain || name.starts_with("__") || may_be_registered(child)) continue;
      fault.name = child.name;
    } else {
      const NameState state = m_names.state_of(provider, name);
      if (state == NameState::submodule)
        linked.add_details().submodules.push_back(&m_finder.find_child(provider, name));
      if (!is_missing(state)) continue;
      fault.kind = ImportFault::Kind::missing_name;
      fault.name = name;
      fault.is_proven = state == NameState::missing;
    }
    linked.add_details().faults.push_back(std::move(fault));
  }
}

void ImportGraph::link_attribute(const Module& importer, const std::string& dotted_name,
                                 LinkedStep& linked) const {
  if (!implicit_package(importer, dotted_name).empty()) return;
  const auto [provider, name] = m_names.first_missing(dotted_name);
  if (provider == nullptr) return;
  // A file that spells the name as a string, or assigns it, has probed for it or supplied it.
  const auto spells_it = [&, &missing = name] {
    const std::string source = m_finder.files().read(importer.path).value_or("");
    return contains(source, "'" + missing + "')") || contains(source, "\"" + missing + "\")") ||
           contains(source, "." + missing + " = ");
  };
  if (ask_if(m_finder.files(), importer.path, {"probes for", name}, spells_it)) return;
  linked.add_details().faults.push_back(
      {.kind = ImportFault::Kind::missing_name,
       .importer = &importer,
       .line = linked.line,
       .provider = provider,
       .name = name,
       .is_attribute = true,
       .is_own = are_one_package(&importer, provider),
       .is_proven = m_names.state_of(*provider, name) == NameState::missing});
}

}  // namespace stackmend::python
