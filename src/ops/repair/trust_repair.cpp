#include "ops/repair/trust_repair.h"

#include "base/format.h"
#include "host/stop_request.h"
#include "ops/repair/revert.h"
#include "repair/quarantine_marks.h"
#include "repair/repair_error.h"

namespace stackmend {
namespace {

// An error that shows only now was hidden by the quarantine, and is no reason to put that back.
void lift_and_prove(const RepairTask& task, const std::string& root, const Journal& journal,
                    RepairRecord& record, RepairOutcome& outcome) {
  Strings paths;
  for (const std::string& path : outcome.trusted) paths.push_back(root + path);
  lift_quarantine(journal, record, paths);
  Report after = task.diagnoser.find_faults();
  for (const Finding& finding : after.findings) {
    for (const std::string& path : files_to_trust(finding)) {
      if (includes(outcome.trusted, path)) throw RepairError(path + " is still in quarantine");
    }
  }
  journal.set_state(record, RepairRecord::State::applied);
  outcome.kind = RepairOutcome::Kind::repaired;
  outcome.report = std::move(after);
}

}  // namespace

Strings files_to_trust(const Finding& finding) {
  Strings paths;
  for (const Remedy& remedy : finding.remedies) {
    const auto* lift =
        remedy.actions.empty() ? nullptr : std::get_if<LiftQuarantine>(&remedy.actions.front());
    if (lift == nullptr) continue;
    for (const LiftQuarantine::File& file : lift->files) add_once(paths, file.path);
  }
  return paths;
}

std::optional<RepairOutcome> repair_quarantine(const RepairTask& task, const std::string& root,
                                               Journal& journal) {
  if (task.target.os != Os::macos) return std::nullopt;
  RepairOutcome outcome{.kind = RepairOutcome::Kind::refused, .report = task.diagnoser.find_faults()};
  outcome.plan.report = outcome.report;
  RepairRecord record;
  for (const Finding& finding : outcome.report.findings) {
    const Strings paths = files_to_trust(finding);
    for (const std::string& path : paths) add_once(outcome.trusted, path);
    if (paths.empty()) continue;
    outcome.plan.mended.push_back(finding);
    record.faults.push_back(finding.summary);
  }
  if (outcome.trusted.empty()) return std::nullopt;
  if (!task.request.trusts_quarantined_files) {
    outcome.why = compose("lifting a quarantine is your decision. If you trust these files, add --trust:\n{}",
                          join(outcome.trusted, "\n"));
    return outcome;
  }
  outcome.kind = RepairOutcome::Kind::planned;
  task.dialogue.ui.show(event::RepairProposed{outcome});
  if (std::optional<std::string> refusal = task.dialogue.refusal_of(Proposal::apply_repair)) {
    outcome.why = std::move(*refusal);
    return outcome;
  }

  record.steps = {"lift the quarantine from " + list_some(outcome.trusted)};
  const StopRequests not_half_way;
  try {
    task.dialogue.lock(journal);
    journal.add(record);
    lift_and_prove(task, root, journal, record, outcome);
  } catch (const std::runtime_error& error) {
    outcome.kind = RepairOutcome::Kind::failed;
    outcome.why = error.what();
  }
  if (outcome.kind == RepairOutcome::Kind::failed && !record.marks.empty()) {
    roll_back(task.dialogue, outcome, [&] {
      return carry_out(plan_undo(journal, record), journal, record, RepairRecord::State::rolled_back);
    });
  }
  return outcome;
}

}  // namespace stackmend
