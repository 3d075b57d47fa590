#include "solve/planned_remedies.h"

#include "base/format.h"
#include "knowledge/codes.h"
#include "solve/plan_steps.h"
#include "solve/planner.h"

namespace stackmend {
namespace {

// In the version that is installed, whatever its build.
PackageRequest as_installed(const Knowledge& tables, const PlanMachine& machine, const PackageRow& package) {
  std::string text = package.name;
  for (const auto& [name, version] : machine.installed) {
    const std::optional<Version> parsed = Version::parse(version);
    if (!includes(distributions_of(package), name) || !parsed || parsed->is_prerelease()) continue;
    text = compose("{}=={}", package.name, before(version, "+"));
  }
  return *parse_request(tables, machine, text);
}

// With its installed companions in any version, or failing that without those that need a GPU.
Plan plan_for_framework(const Knowledge& tables, const PlanMachine& machine, const PackageRow& framework) {
  std::vector<PackageRequest> requests = {as_installed(tables, machine, framework)};
  for (const PackageRow* package : tables.rows<PackageRow>()) {
    if (package->follows == framework.name && machine.installed.contains(package->name))
      requests.push_back(*parse_request(tables, machine, package->name));
  }
  Plan plan = make_plan(tables, machine, requests);
  const auto needs_a_gpu = [](const PackageRequest& each) {
    return !each.package->follows.empty() && each.package->gpu_only;
  };
  if (plan.feasible || std::erase_if(requests, needs_a_gpu) == 0) return plan;
  return make_plan(tables, machine, requests);
}

// Its leader stays if it can, and then the companion's own version.
Plan plan_for_companion(const Knowledge& tables, const PlanMachine& machine, const PackageRow& companion) {
  const auto keeps_the_leader = [&](const Plan& plan) {
    return std::ranges::any_of(plan.packages, [&](const PlannedPackage& each) {
      return each.name == companion.follows && each.source == PlannedPackage::Source::installed;
    });
  };
  Plan plan = make_plan(tables, machine, {as_installed(tables, machine, companion)});
  if (keeps_the_leader(plan)) return plan;
  return make_plan(tables, machine, {*parse_request(tables, machine, companion.name)});
}

// A companion without wheels on the default index is compiled for one framework, and only `plan` knows where
// the one for another is.
const PackageRow* package_to_plan(const Knowledge& tables, const Finding& finding) {
  if (is_one_of(finding.code, {Code::symbol_not_found, Code::cxx_abi_mismatch})) {
    const PackageRow* user = package_named(tables, finding.fault.user);
    if (user == nullptr || user->follows.empty()) return nullptr;
    const auto has_no_wheel = [](const ReleaseRow* release) { return release->on.empty(); };
    return std::ranges::all_of(tables.rows_named<ReleaseRow>(user->name), has_no_wheel) ? user : nullptr;
  }
  const bool is_about_a_build = has_trait(finding.code, Trait::calls_for_plan) ||
                                finding.code == Code::toolkit_mismatch ||
                                (finding.code == Code::requirement_conflict && finding.remedies.empty());
  const PackageRow* subject = is_about_a_build ? package_named(tables, finding.subject) : nullptr;
  if (subject == nullptr || !subject->kind.empty()) return nullptr;
  return tables.rows_named<BuildRow>(subject->name).empty() &&
                 tables.rows_named<FrameworkRow>(subject->name).empty()
             ? nullptr
             : subject;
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
  return package_to_plan(tables, finding) != nullptr;
}

void add_planned_remedies(const Knowledge& tables, const PlanMachine& machine, Finding& finding) {
  const PackageRow* framework = package_to_plan(tables, finding);
  if (framework == nullptr) return;
  if (machine.installer.kind == Installer::Kind::conda) {
    // The tables describe wheels, and conda's builds differ.
    finding.remedies.push_back({.summary = "see which wheels fit",
                                .actions = {ManualCommand{{"stackmend", "plan", framework->name}}}});
    return;
  }
  const Plan plan = framework->follows.empty() ? plan_for_framework(tables, machine, *framework)
                                               : plan_for_companion(tables, machine, *framework);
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
