#include "ops/check/project_check.h"

#include "base/format.h"
#include "base/path.h"
#include "diagnose/project/uninstalled.h"
#include "host/this_process.h"
#include "knowledge/python_facts.h"
#include "ops/common/diagnosis.h"
#include "ops/common/releases.h"
#include "ops/common/snapshots.h"
#include "ops/repair/unfinished_repair.h"
#include "probe/assumed_python.h"
#include "probe/plan_machine.h"
#include "probe/project/program.h"
#include "probe/target.h"

namespace stackmend {
namespace {

std::optional<Target> default_target(const Machine& machine) {
  try {
    return probe_default_target(machine, process_executable());
  } catch (const InputError&) {
    return std::nullopt;
  }
}

Target chosen_target(const Machine& machine, const std::string& name, std::string chosen_by) {
  Target target = probe_target(machine, name);
  if (target.kind != Target::Kind::python)
    throw FieldError({RequestField::environment},
                     compose(" takes a Python environment, and {} is none", target.path));
  target.chosen_by = std::move(chosen_by);
  return target;
}

std::string kernel_interpreter(const Program& program, const Target& near) {
  const auto notebook = program.notebooks.find(program.path);
  for (const NeighbourPython& each : near.neighbours) {
    const bool is_its = notebook != program.notebooks.end() &&
                        each.role == NeighbourPython::Role::jupyter_kernel &&
                        each.name == notebook->second.kernel;
    if (is_its && !each.identity.empty()) return each.interpreter;
  }
  return "";
}

// A Python that merely lies on PATH is the project's only if it has most of what the project needs, as in a
// container.
bool serves(const Machine& machine, const PythonEnvironment& environment, const Program& program,
            const PythonEnvironment& assumed) {
  const PackageIndex packages(machine.files, environment);
  std::map<std::string, bool> is_installed;
  for (const DeclaredPackage& line : program.declared) {
    if (line.role == DeclaredPackage::Role::required)
      is_installed[line.key] = packages.find(line.key) != nullptr;
  }
  const python::ModuleFinder finder(machine, environment);
  for (const trace::Use& use :
       is_installed.empty() ? needs_of(machine, assumed, program).uses : std::vector<trace::Use>()) {
    const std::string top(before(use.need.name, "."));
    if (use.is_import && !use.is_standard && use.certainty == trace::Use::Certainty::sure)
      is_installed[top] = finder.find(top).exists();
  }
  const auto present =
      static_cast<size_t>(std::ranges::count_if(is_installed, [](const auto& each) { return each.second; }));
  return is_installed.empty() || 2 * present > is_installed.size();
}

Version python_to_assume(const Machine& machine, const Program& program,
                         const std::optional<Target>& on_path) {
  // The newest for which nearly every package has wheels.
  constexpr python::Series k_usual_series = 313;
  if (machine.given.python) return *machine.given.python;
  const auto suits = [&](const std::string& version) {
    return !program.python || meets_specifier(version, program.python->specifier) != false;
  };
  if (on_path && suits(on_path->python->interpreter.version.text()))
    return on_path->python->interpreter.version;
  for (python::Series series = k_usual_series; series >= python::k_oldest_series;
       series = series == 300 ? python::k_oldest_series : series - 1) {
    const std::string name = python::name_of_series(series);
    if (specifiers_overlap("==" + name + ".*", program.python ? program.python->specifier : ""))
      return *Version::parse(name);
  }
  return *Version::parse(python::name_of_series(python::k_newest_series));
}

PythonEnvironment environment_to_assume(const Machine& machine, const Program& program,
                                        const std::optional<Target>& on_path) {
  return assumed_environment(
      machine.given.os.value_or(machine.os),
      machine.given.architecture.empty() ? machine.architecture : machine.given.architecture,
      python_to_assume(machine, program, on_path), program.root, {});
}

// Python puts a script's directory where a shell's `python -c` has the working directory.
void start_in_project(const Program& program, PythonEnvironment& environment) {
  const bool is_script = !program.entry_points.empty() && program.entry_points[0].module.empty();
  const std::string directory =
      is_script ? std::string(parent_path(program.entry_points[0].path)) : program.root;
  std::erase_if(environment.search_path,
                [](const PathEntry& each) { return each.origin == PathEntry::Origin::working_directory; });
  if (!environment.is_isolated)
    environment.search_path.insert(environment.search_path.begin(),
                                   {directory, PathEntry::Origin::working_directory});
}

Strings command_of(const Machine& machine, const Program& program, const Interpreter& python) {
  if (program.entry_points.empty()) return {};
  const EntryPoint& entry = program.entry_points.front();
  const std::string path(
      machine.working_directory.empty() ? entry.path : relative_path(entry.path, machine.working_directory));
  if (entry.kind == EntryPoint::Kind::notebook) return {python.path, "-m", "jupyter", "execute", path};
  if (entry.module.empty()) return {python.path, path};
  if (entry.kind == EntryPoint::Kind::script)
    return {
        python.path, "-m",
        entry.module.ends_with(".__main__") ? entry.module.substr(0, entry.module.rfind('.')) : entry.module};
  return {python.path, "-c", "import " + entry.module};
}

CheckResult check_uninstalled(const Machine& machine, Program& program, PythonEnvironment environment) {
  program.is_uninstalled = true;
  Causes causes = assume_releases(machine, program, probe_wheel_target(machine, environment), environment);
  CheckResult result{{.command = "check", .os = environment.interpreter.os}};
  result.report.targets = {
      compose("{} (no environment; judged for Python {} and the versions that an install would take)",
              program.path, environment.interpreter.short_version())};
  const Target target{.path = program.root, .python = std::move(environment)};
  result.report.findings =
      ranked_findings(find_uninstalled_causes(machine, target, program, std::move(causes), result.report));
  return result;
}

CheckResult check_in(const ExaminedMachine& examined, const Program& program, Target target,
                     const CheckRequest& request, Ui& ui) {
  const Machine& machine = examined.machine();
  start_in_project(program, *target.python);
  const Diagnoser diagnoser(machine, {std::move(target)}, {}, request.gpu, request.releases, &program);
  const Target& chosen = diagnoser.targets().front();
  CheckResult result{diagnoser.diagnose([&](Report& report) {
    advise_from_releases(machine, diagnoser.targets(), diagnoser.options(), request.releases, ui, report);
  })};
  result.report.targets.insert(result.report.targets.begin(), program.path);
  name_unfinished_repair(examined, chosen, result.report);
  if (request.is_for_others)
    mask_for_others(result.masked.emplace(summary_of(diagnoser, result.report)), machine);
  if (!machine.is_foreign && !chosen.python->interpreter.is_assumed) {
    result.environment = chosen.path;
    result.command = command_of(machine, program, chosen.python->interpreter);
  }
  return result;
}

}  // namespace

CheckResult check_project(const ExaminedMachine& examined, const CheckRequest& request, Ui& ui) {
  if (!request.imports.empty())
    throw FieldError({RequestField::imports}, " is for an environment; a project's own imports are checked");
  if (request.is_live)
    throw FieldError({RequestField::live},
                     " is for an environment; to run a project, use `stackmend run -- COMMAND`");
  const Machine& machine = examined.machine();
  Program program = probe_program(machine, request.targets.empty() ? "." : request.targets.front());
  if (request.environment)
    return check_in(examined, program, chosen_target(machine, *request.environment, ""), request, ui);
  const std::string own = own_environment(machine, program);
  std::optional<Target> target =
      own.empty() ? default_target(machine) : chosen_target(machine, own, "the project");
  if (const std::string kernel = target ? kernel_interpreter(program, *target) : ""; !kernel.empty())
    target = chosen_target(machine, kernel, "the notebook's kernel");
  if (target && target->chosen_by != "PATH")
    return check_in(examined, program, std::move(*target), request, ui);
  PythonEnvironment assumed = environment_to_assume(machine, program, target);
  if (target && !machine.given.python && serves(machine, *target->python, program, assumed))
    return check_in(examined, program, std::move(*target), request, ui);
  if (request.is_for_others)
    throw InputError("the report for a bug tracker needs an environment; name one with --env");
  return check_uninstalled(machine, program, std::move(assumed));
}

}  // namespace stackmend
