#include "cli/repair/repair_attempt.h"

#include "base/format.h"
#include "cli/repair/repair_dialogue.h"
#include "host/stop_request.h"
#include "repair/repair_error.h"

namespace stackmend {
namespace {

void heed_stop_request() {
  if (StopRequests::has_come()) throw RepairError("the repair was told to stop");
}

// Returns the objection to the result; empty if there is none.
std::string apply_and_prove(const RepairTask& task, const RepairSteps& steps, const Journal& journal,
                            Transaction& transaction, RepairOutcome& outcome) {
  const RepairPlan& plan = outcome.plan;
  steps.prepare(journal, transaction);
  // Inside the transaction, since an import may write files too.
  const Examination before = examine_before(task, plan);
  if (const std::string reason = reason_to_leave_alone(plan.mended, before); !reason.empty()) {
    weigh_live_imports(outcome.report, before.imports);
    throw RepairError(reason);
  }
  heed_stop_request();
  steps.apply(journal);
  heed_stop_request();
  Examination after = examine_after(
      task, before, steps.activation() ? steps.activation()->variables_afterwards() : task.machine.variables);
  heed_stop_request();
  if (std::string objection = objection_to_repair(plan.mended, before, after); !objection.empty())
    return objection;
  transaction.commit();

  for (const LiveImport& each : after.imports) {
    if (each.outcome == LiveImport::Outcome::worked) {
      outcome.imports.push_back(each.modules);
    } else {
      after.report.unknown.push_back(
          {"whether `import " + each.modules + "` works", "here, Python " + each.ending});
    }
  }
  outcome.report = std::move(after.report);
  if (steps.activation()) outcome.activation = steps.activation()->command(task.target.python->conda_program);
  return "";
}

}  // namespace

bool attempt_repair(const RepairTask& task, const RepairSite& site, const RepairSteps& steps,
                    const Journal& journal, RepairOutcome& outcome) {
  RepairRecord record;
  for (const Finding& finding : outcome.plan.mended) record.faults.push_back(finding.summary);
  std::optional<StopRequests> stop_requests;
  std::optional<Transaction> transaction;
  bool is_refuted = false;
  try {
    steps.download(journal);
    record.scope = steps.scope(site, journal);
    stop_requests.emplace();
    transaction.emplace(journal, std::move(record));
    outcome.why = apply_and_prove(task, steps, journal, *transaction, outcome);
    is_refuted = !outcome.why.empty();
    outcome.kind = is_refuted ? RepairOutcome::Kind::failed : RepairOutcome::Kind::repaired;
  } catch (const std::exception& error) {
    outcome.kind = RepairOutcome::Kind::failed;
    outcome.why = error.what();
  }
  if (transaction && outcome.kind == RepairOutcome::Kind::failed)
    roll_back(outcome, [&] { return transaction->roll_back(); });
  return is_refuted && outcome.kind == RepairOutcome::Kind::rolled_back && !StopRequests::has_come();
}

}  // namespace stackmend
