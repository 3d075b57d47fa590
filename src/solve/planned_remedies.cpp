#include "solve/planned_remedies.h"

#include "base/format.h"
#include "knowledge/codes.h"
#include "solve/plan_steps.h"
#include "solve/planner.h"

namespace stackmend {
namespace {

// The framework in its installed version, and its companions in any.
std::vector<PackageRequest> requests_for(const Knowledge& tables, const PlanMachine& machine,
                                         const PackageRow& framework) {
  std::string text = framework.name;
  for (const auto& [name, version] : machine.installed) {
    if (!includes(distributions_of(framework), name) || !Version::parse(version)) continue;
    text = compose("{}=={}", framework.name, before(version, "+"));
  }
  std::vector<PackageRequest> requests = {*parse_request(tables, machine, text)};
  for (const PackageRow* package : tables.rows<PackageRow>()) {
    const std::string& name = package->name;
    if (package->follows == framework.name && machine.installed.contains(name)) {
      requests.push_back(*parse_request(tables, machine, name));
    }
  }
  return requests;
}

// Empty unless the tables have a bound, and the provider breaks it.
std::string broken_bound(const Knowledge& tables, const Package& user, const Package& provider) {
  const PackageRow* package = package_named(tables, provider.key);
  if (package == nullptr) return "";
  for (const ReleaseRow* release : tables.rows_named<ReleaseRow>(user.key)) {
    if (!includes(release->versions, user.version)) continue;
    for (const std::string& text : release->gpu_needs) {
      const std::optional<Requirement> need = parse_requirement(text);
      if (need && need->name == package->name && meets_specifier(provider.version, need->specifier) == false)
        return need->specifier;
    }
  }
  return "";
}

}  // namespace

bool calls_for_a_plan(const Knowledge& tables, const Finding& finding) {
  return has_trait(finding.code, Trait::calls_for_plan) &&
         !tables.rows_named<FrameworkRow>(finding.subject).empty();
}

void add_planned_remedies(const Knowledge& tables, const PlanMachine& machine, Finding& finding) {
  const PackageRow* framework = package_named(tables, finding.subject);
  if (framework == nullptr) return;
  if (machine.installer.kind == Installer::Kind::conda) {
    // The tables describe wheels, and conda's builds differ.
    finding.remedies.push_back({.summary = "see which wheels fit",
                                .actions = {ManualCommand{{"stackmend", "plan", finding.subject}}}});
    return;
  }
  const Plan plan = make_plan(tables, machine, requests_for(tables, machine, *framework));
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

void narrow_drift_remedy(const Knowledge& tables, const Advisor& advisor, Finding& finding) {
  if (finding.code != Code::api_drift || finding.remedies.empty() || !finding.remedies[0].needs_search)
    return;
  const Package* provider = advisor.packages().find(finding.fault.provider);
  const Package* user = advisor.packages().find(finding.fault.user);
  const std::string bound =
      provider != nullptr && user != nullptr ? broken_bound(tables, *user, *provider) : "";
  if (bound.empty()) return;
  finding.remedies.front() = advisor.change(
      *provider, bound, compose("install the {} that {} is written for", provider->name, user->label()));
}

}  // namespace stackmend
