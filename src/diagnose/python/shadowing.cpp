// A module that an earlier entry of sys.path puts in the place of the environment's own.
#include "base/format.h"
#include "base/path.h"
#include "diagnose/list_variables.h"
#include "diagnose/python/context.h"

namespace stackmend::python {
namespace {

using Origin = PathEntry::Origin;

std::string location_of(const Module& module) {
  return module.is_package() ? module.directories.front() : module.path;
}

bool lies_in(const Cause& cause, const std::string& location) {
  return is_inside(cause.path, location) || is_inside(cause.origin, location);
}

// A checkout that was never built in place has the Python files and none of the compiled ones.
std::string extension_only_in(const Context& context, const Module& hidden) {
  for (const NativeFile& file : list_contents(context.world.finder, hidden).native_files) {
    if (!file.is_test && is_extension_module(context.world, file) &&
        context.world.finder.find(file.module).kind != Module::Kind::extension &&
        context.world.finder.find(file.module).kind != Module::Kind::source) {
      return file.module;
    }
  }
  return "";
}

void check_working_directory(const Context& context, const Module& shadow, const Module& hidden,
                             Causes& causes) {
  const std::string location = location_of(shadow);
  const std::string what = hidden.is_standard() ? "the standard library's " + hidden.name
                                                : "the installed " + context.label_of(hidden);
  const std::string lacking = extension_only_in(context, hidden);
  Cause cause{.finding = {.code = Code::source_tree_shadowing,
                          .severity = Severity::warning,
                          .subject = shadow.name,
                          .summary = compose("{}{} in the working directory is imported in place of {}",
                                             file_name(location), shadow.is_package() ? "/" : "", what),
                          .evidence = {{.text = "found first", .path = location},
                                       {.text = "hidden by it", .path = location_of(hidden)}}},
              .key = "shadow " + location,
              .rank = Rank::surroundings};
  if (shadow.is_package()) {
    cause.finding.remedies.push_back({"run from another directory", false, {ManualCommand{{"cd", ".."}}}});
  } else {
    cause.finding.remedies.push_back(
        {"rename the file",
         false,
         {ManualCommand{
             {"mv", "-n", location, join_path(parent_path(location), "my_" + shadow.name + ".py")}}}});
  }
  if (!lacking.empty() && shadow.is_package())
    cause.finding.evidence.push_back(
        {compose("it lacks the extension {}, which the installed package has", lacking)});
  // A checkout of a pure package may be just what its developer wants; one file never stands in for a
  // package.
  if (!lacking.empty() || (!shadow.is_package() && hidden.is_package() && !hidden.is_standard()))
    cause.finding.severity = Severity::error;
  absorb(cause, causes, [&](const Cause& other) { return lies_in(other, location); });
  causes.push_back(std::move(cause));
}

// PYTHONPATH and the user site are chosen on purpose, so they matter only once something in them fails.
void point_to_outsider(const Context& context, const Module& shadow, const Module& hidden, Causes& causes) {
  const bool by_variable = shadow.comes_from(Origin::pythonpath);
  const std::string where = by_variable ? "PYTHONPATH" : "the user site";
  const Remedy remedy = by_variable
                            ? take_off_variable(context.world.machine, "PYTHONPATH", shadow.entry->directory)
                            : Remedy{"leave the user site out", true, {SetVariable{"PYTHONNOUSERSITE", "1"}}};
  for (Cause& cause : causes) {
    const bool is_its_fault = is_inside(cause.path, location_of(shadow)) ||
                              (cause.provider != nullptr && cause.provider == context.owner_of(&shadow));
    if (!is_its_fault && !is_inside(cause.origin, location_of(shadow))) continue;
    if (includes(cause.finding.remedies, remedy)) continue;
    cause.key = "outsider " + shadow.name;
    cause.finding.summary += compose("; {} comes from {}, and hides the environment's {}", shadow.name, where,
                                     context.label_of(hidden));
    cause.finding.evidence.push_back({.text = "found first, through " + where, .path = location_of(shadow)});
    cause.finding.remedies.insert(cause.finding.remedies.begin(), remedy);
  }
}

// Each imported top-level module of that origin, and the one that it hides.
std::vector<std::pair<const Module*, Module>> shadows_from(const Context& context, Origin origin) {
  const std::vector<PathEntry>& entries = context.world.environment.search_path;
  if (std::ranges::find(entries, origin, &PathEntry::origin) == entries.end()) return {};
  std::map<std::string, const Module*> outsiders;
  for (const SimulatedProcess& simulated : context.simulation.processes()) {
    for (const Module* module : simulated.process->modules()) {
      if (module->comes_from(origin) && module->parent == nullptr && !module->path.empty())
        outsiders.emplace(module->name, module);
    }
  }
  std::vector<std::pair<const Module*, Module>> shadows;
  for (const auto& [name, shadow] : outsiders) {
    Module hidden = context.world.finder.find_behind(name, *shadow->entry);
    // An editable install leads back to the same files.
    if (hidden.path.empty() ||
        context.files().real_path(hidden.path) == context.files().real_path(shadow->path))
      continue;
    shadows.emplace_back(shadow, std::move(hidden));
  }
  return shadows;
}

}  // namespace

void check_shadowing(const Context& context, Causes& causes) {
  for (const auto& [shadow, hidden] : shadows_from(context, Origin::working_directory))
    check_working_directory(context, *shadow, hidden, causes);
}

void check_outside_packages(const Context& context, Causes& causes) {
  for (const Origin origin : {Origin::pythonpath, Origin::user_site}) {
    for (const auto& [shadow, hidden] : shadows_from(context, origin))
      point_to_outsider(context, *shadow, hidden, causes);
  }
  causes = merge_by_key(std::move(causes));
}

}  // namespace stackmend::python
