#include "ops/common/history_advice.h"

#include "knowledge/knowledge.h"
#include "ops/common/releases.h"
#include "probe/plan_machine.h"
#include "repair/site.h"
#include "solve/history_remedies.h"
#include "solve/planned_remedies.h"

namespace stackmend {

void advise_offline(const Machine& machine, std::span<const Target> targets, const ReleaseOptions& options,
                    Report& report) {
  if (std::ranges::none_of(report.findings, calls_for_history)) return;
  for (const Target& target : targets) {
    if (!target.python) continue;
    const PackageIndex packages(machine.files, *target.python);
    const Advisor advisor(*target.python, packages);
    const std::string label = label_among(targets, target);
    const InstallerSetup setup = installer_setup_for(machine, {&*target.python, packages.markers()}, options);
    advise_from_history(built_in_history(), advisor, probe_wheel_target(machine, *target.python), setup.rules,
                        label, report);
    for (Finding& finding : report.findings) {
      if (finding.fault.target == label) narrow_drift_remedy(knowledge(), advisor, finding);
    }
  }
}

bool offer_search(const Machine& machine, const Target& target, const SearchGoal& goal,
                  const ReleaseOptions& options, Report& report) {
  const auto awaits_search = [](const Finding& finding) {
    return finding.severity == Severity::error && !finding.remedies.empty() &&
           finding.remedies[0].needs_search;
  };
  // With a source named, that search has been made.
  if (!target.python || options.names_a_source() || std::ranges::none_of(report.findings, awaits_search) ||
      reason_to_refuse(machine, target, site_of(machine, target)))
    return false;
  Strings words = {"stackmend", "fix", target.python->interpreter.path};
  for (const std::string& import : goal.command.empty() ? goal.imports : Strings())
    words.insert(words.end(), {"--import", import});
  if (options.is_offline) words.emplace_back("--offline");
  if (!goal.command.empty()) words.emplace_back("--");
  words.insert(words.end(), goal.command.begin(), goal.command.end());
  for (Finding& finding : report.findings) {
    if (!awaits_search(finding)) continue;
    Remedy& remedy = finding.remedies.front();
    remedy.summary += "; stackmend can search for it, install it and prove it";
    if (!goal.command.empty()) remedy.summary += " (add the program's arguments)";
    remedy.actions = {ManualCommand{words}};
  }
  return true;
}

}  // namespace stackmend
