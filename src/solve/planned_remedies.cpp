#include "solve/planned_remedies.h"

#include "base/format.h"
#include "solve/plan_steps.h"
#include "solve/planner.h"

namespace stackmend {
namespace {

// The framework in its installed version, and its companions in any.
std::vector<Wish> wishes_for(const StackTables& tables, const PlanMachine& machine, const Table& framework) {
  std::string text = framework.text("name");
  for (const auto& [name, version] : machine.installed) {
    if (!includes(distributions_of(framework), name) || !Version::parse(version)) continue;
    text = compose("{}=={}", framework.text("name"), before(version, "+"));
  }
  std::vector<Wish> wishes = {*parse_wish(tables, machine, text)};
  for (const Table* package : tables.rows("package")) {
    const std::string& name = package->text("name");
    if (package->text("follows") == framework.text("name") && machine.installed.contains(name)) {
      wishes.push_back(*parse_wish(tables, machine, name));
    }
  }
  return wishes;
}

}  // namespace

bool calls_for_a_plan(const StackTables& tables, const Finding& finding) {
  return is_one_of(finding.code, {"gpu-arch-unsupported", "driver-too-old", "cpu-only-build",
                                  "toolkit-not-found", "cudnn-mismatch"}) &&
         !tables.rows_named("framework", finding.subject).empty();
}

void add_planned_remedies(const StackTables& tables, const PlanMachine& machine, Finding& finding) {
  const Table* framework = package_named(tables, finding.subject);
  if (framework == nullptr) return;
  if (machine.installer.kind == Installer::Kind::conda) {
    // The tables describe wheels, and conda's builds differ.
    finding.remedies.push_back({.summary = "see which wheels fit",
                                .actions = {ManualCommand{{"stackmend", "plan", finding.subject}}}});
    return;
  }
  const Plan plan = make_plan(tables, machine, wishes_for(tables, machine, *framework));
  std::vector<Remedy> remedies =
      plan.feasible ? std::vector<Remedy>() : plan.report.findings.front().remedies;
  const auto is_framework = [&](const PlannedPackage& each) {
    return package_named(tables, each.name) == framework;
  };
  if (std::any_of(plan.packages.begin(), plan.packages.end(), is_framework)) {
    remedies.push_back(
        {.summary = "install the build that fits: " + list_packages(plan), .actions = plan.steps});
  }
  // A remedy that only sets a variable is the smaller change.
  const auto place = std::find_if(finding.remedies.begin(), finding.remedies.end(),
                                  [](const Remedy& each) { return each.actions.empty(); });
  finding.remedies.insert(place, remedies.begin(), remedies.end());
}

}  // namespace stackmend
