// `pip`, `python` and the Jupyter kernel, which users take for one interpreter.
#include "base/format.h"
#include "diagnose/python/context.h"

namespace stackmend::python {
namespace {

using Role = NeighbourPython::Role;

Cause warning(const NeighbourPython& other, std::string summary, std::string effect, Remedy remedy) {
  return {
      .finding = {.code = Code::env_path_invalid,
                  .severity = Severity::warning,
                  .subject = other.role == Role::jupyter_kernel ? "Jupyter kernel " + other.name : other.name,
                  .summary = std::move(summary),
                  .effect = std::move(effect),
                  .evidence = {{.text = "starts " + other.interpreter, .path = other.source}},
                  .remedies = {std::move(remedy)}},
      .key = "neighbour " + other.source,
      .rank = Rank::metadata};
}

// What is installed for only one of two interpreters is why the same import works here and fails there.
void compare_modules(const Context& context, const NeighbourPython& other, Finding& finding) {
  const ModuleFinder& finder = context.world.finder;
  Strings theirs;
  for (const std::string& directory : other.site_directories) {
    for (std::string& name : finder.module_names_in(directory)) add_once(theirs, std::move(name));
  }
  Strings only_there;
  Strings only_here;
  for (const std::string& name : theirs) {
    if (!name.starts_with('_') && !finder.find(name).exists()) only_there.push_back(name);
  }
  for (const Module* module : installed_packages(context.world)) {
    if (!module->name.starts_with('_') && !includes(theirs, module->name)) only_here.push_back(module->name);
  }
  if (!only_there.empty())
    finding.evidence.push_back({"only that interpreter has " + list_some(only_there, 6)});
  if (!only_here.empty()) finding.evidence.push_back({"only this one has " + list_some(only_here, 6)});
}

}  // namespace

Causes check_neighbours(const Context& context) {
  const Interpreter& python = context.world.environment.interpreter;
  const std::vector<NeighbourPython>& neighbours = context.target.neighbours;
  const auto is_this = [&](const NeighbourPython& other) { return other.identity == python.identity(); };
  const auto any_is_this = [&](Role role) {
    return std::any_of(neighbours.begin(), neighbours.end(),
                       [&](const NeighbourPython& each) { return each.role == role && is_this(each); });
  };
  const bool is_activated = is_one_of(context.target.chosen_by, {"VIRTUAL_ENV", "CONDA_PREFIX"});
  // An environment that is only named on the command line is not expected to be on PATH.
  const bool is_in_use = is_activated || any_is_this(Role::python_command) || any_is_this(Role::pip_command);
  const bool has_jupyter =
      context.packages().find("ipykernel") != nullptr || context.packages().find("jupyter-client") != nullptr;
  const Remedy register_kernel{"register this interpreter as the kernel",
                               false,
                               {ManualCommand{{python.path, "-m", "ipykernel", "install", "--user"}}}};
  Causes causes;
  for (const NeighbourPython& other : neighbours) {
    if (is_this(other)) continue;
    const size_t known = causes.size();
    const std::string whose = other.identity.empty() ? other.interpreter + ", which is gone"
                                                     : other.interpreter + ", not " + python.path;
    if (other.role == Role::pip_command && is_in_use) {
      causes.push_back(warning(other, compose("`{}` on PATH belongs to {}", other.name, whose),
                               "what `pip install` adds cannot be imported here",
                               {context.packages().find("pip") != nullptr
                                    ? compose("install with `{} -m pip`", python.path)
                                    : "install with `uv pip`, or add pip with `python -m ensurepip`"}));
    } else if (other.role == Role::python_command && is_in_use) {
      causes.push_back(warning(other, compose("`{}` on PATH is {}", other.name, whose),
                               "a program started with it does not see this environment's packages",
                               {"activate the environment again, or run " + python.path}));
    } else if (other.role == Role::jupyter_kernel && (has_jupyter || is_in_use) &&
               (other.identity.empty() || (other.name == "python3" && !any_is_this(Role::jupyter_kernel)))) {
      causes.push_back(warning(other, compose("the Jupyter kernel {} starts {}", other.name, whose),
                               "a notebook does not see this environment's packages", register_kernel));
    }
    if (causes.size() > known && !other.identity.empty())
      compare_modules(context, other, causes.back().finding);
  }
  return causes;
}

}  // namespace stackmend::python
