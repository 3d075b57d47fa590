#include "ops/repair/repair_proof.h"

#include "base/format.h"
#include "base/identifier.h"
#include "host/disk_view.h"
#include "knowledge/python_facts.h"
#include "ops/common/live_imports.h"
#include "probe/target.h"
#include "repair/site.h"

namespace stackmend {
namespace {

// `check` reads them all; half an environment may require NumPy.
constexpr size_t k_most_users_imported = 6;

std::vector<LiveImport> imports_to_prove(const RepairTask& task, const RepairPlan& plan) {
  if (!task.target.python) return {};
  std::vector<LiveImport> all =
      plan_live_imports({.findings = plan.mended}, task.machine, task.target, task.request.imports);
  if (!task.request.imports.empty()) return all;

  const PythonEnvironment& environment = *task.target.python;
  const PackageIndex packages(task.machine.files, environment);
  Strings concerned;
  Strings users;
  const auto add_modules = [&](Strings& names, const Package* package) {
    const Package* python = packages.python_side(package);
    if (python != nullptr) names.insert(names.end(), python->top_level.begin(), python->top_level.end());
  };
  for (const PackageChange& change : plan.changes) {
    if (change.kind != PackageChange::Kind::remove)
      add_modules(concerned, package_changed_by(environment, change));
    for (const Package& package : environment.packages) {
      if (package.kind == Package::Kind::python && !package.superseded &&
          packages.requires_package(package, normal_package_name(change.name)))
        add_modules(users, &package);
    }
  }
  for (const Finding& finding : plan.mended) {
    const std::string module = import_broken_by(finding);
    const auto is_that = [&](const LiveImport& each) { return each.modules == module; };
    if (is_module_name(module) && std::none_of(all.begin(), all.end(), is_that))
      all.push_back({.modules = module});
    concerned.insert(concerned.end(), {module, finding.subject});
    for (const LiveImport& each : all) {
      if (includes(finding.fault.modules, each.modules)) concerned.push_back(each.modules);
    }
  }
  std::vector<LiveImport> chosen;
  size_t room = k_most_users_imported;
  for (LiveImport& each : all) {
    const bool is_concerned = !each.predictions.empty() || includes(concerned, each.modules);
    if (!is_concerned && (room == 0 || !includes(users, each.modules))) continue;
    room -= is_concerned ? 0 : 1;
    chosen.push_back(std::move(each));
  }
  return chosen;
}

bool is_recorded(const Target& target, std::string_view module) {
  return target.python && std::ranges::any_of(target.python->packages, [&](const Package& package) {
           return includes(package.top_level, before(module, "."));
         });
}

// The module by which users know a package.
bool is_namesake(const Target& target, std::string_view module) {
  return std::ranges::any_of(target.python->packages, [&](const Package& package) {
    return module_for_package(package.key) == before(module, ".");
  });
}

void import_for_real(std::vector<LiveImport>& imports, const Machine& machine, const RepairTask& task,
                     std::string_view when) {
  if (imports.empty()) return;
  Strings names;
  for (const LiveImport& each : imports) names.push_back(each.modules);
  task.dialogue.tell(compose("importing {} {}", list_some(names), when));
  run_live_imports(imports, machine, task.target, task.request.time_limit);
}

}  // namespace

Examination examine_before(const RepairTask& task, const RepairPlan& plan) {
  Examination before{plan.report, imports_to_prove(task, plan)};
  import_for_real(before.imports, task.machine, task, "before the repair");
  return before;
}

Examination examine_after(const RepairTask& task, const Examination& before,
                          std::map<std::string, std::string> variables) {
  const DiskView disk;
  Machine machine = task.machine.with_files(disk);
  machine.variables = std::move(variables);
  Target repaired =
      probe_target(machine, task.target.python ? task.target.python->interpreter.path : task.target.path);
  repaired.chosen_by = task.target.chosen_by;
  const FixRequest& request = task.request;
  Examination after{
      Diagnoser(machine, {repaired}, request.imports, request.gpu, request.releases).diagnose()};
  for (const LiveImport& each : before.imports) {
    // Releases differ in their top-level modules. Whatever imports one that went is proven in its turn.
    const bool went_with_release =
        is_recorded(task.target, each.modules) && !is_recorded(repaired, each.modules);
    if (each.is_asked_for || !went_with_release || is_namesake(task.target, each.modules))
      after.imports.push_back({each.modules, each.is_asked_for, each.predictions});
  }
  import_for_real(after.imports, machine, task, "to prove the repair");
  return after;
}

}  // namespace stackmend
