#include "ops/common/next_step.h"

#include "knowledge/codes.h"
#include "ops/repair/trust_repair.h"
#include "repair/site.h"
#include "solve/opam_repair.h"

namespace stackmend {
namespace {

// A build that does not suit the GPU or the driver gets the steps of `plan`, and no search.
bool may_be_fixed(const Finding& finding) {
  return finding.severity == Severity::error && !has_trait(finding.code, Trait::needs_other_build) &&
         std::any_of(finding.remedies.begin(), finding.remedies.end(), [](const Remedy& remedy) {
           return remedy.automatic || remedy.needs_search ||
                  (!remedy.actions.empty() && std::holds_alternative<InstallPackages>(remedy.actions.back()));
         });
}

bool can_be_repaired(const Report& report, const Machine& machine, const Target& target) {
  if (report.count(Severity::error) == 0) return false;
  if (reason_to_refuse(machine, target, site_of(machine, target))) return false;
  return target.python ? std::any_of(report.findings.begin(), report.findings.end(), may_be_fixed)
                       : !choose_opam_repair(machine, target, report).is_empty();
}

}  // namespace

NextStep next_step_for_environment(const Report& report, const Machine& machine, const Target& target) {
  const auto is_quarantine = [](const Finding& each) { return !files_to_trust(each).empty(); };
  if (std::ranges::any_of(report.findings, is_quarantine)) return NextStep::fix_with_trust;
  return can_be_repaired(report, machine, target) ? NextStep::fix : NextStep::none;
}

NextStep next_step_for_command(const Report& report) {
  const bool may_help =
      report.count(Severity::error) > 0 && has_trait(report.findings.front().code, Trait::has_build_fix);
  return may_help ? NextStep::run_with_retries : NextStep::none;
}

}  // namespace stackmend
