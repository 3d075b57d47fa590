#include "ops/repair/repair_attempt.h"

#include "host/stop_request.h"
#include "ops/repair/revert.h"
#include "ops/repair/wheel_download.h"
#include "repair/repair_error.h"

namespace stackmend {
namespace {

void heed_stop_request() {
  if (StopRequests::has_come()) throw RepairError("the repair was told to stop");
}

RepairRecord record_for(const RepairTask& task, const RepairSteps& steps, const RepairPlan& plan,
                        const Examination& before) {
  RepairRecord record = record_of(task.target, steps, plan);
  for (const LiveImport& each : before.imports) record.imports.push_back(each.modules);
  return record;
}

void conclude(Examination after, RepairOutcome& outcome) {
  for (const LiveImport& each : after.imports)
    (each.outcome == LiveImport::Outcome::worked ? outcome.imports : outcome.failing_imports)
        .push_back(each.modules);
  const Strings failures = report_failing_imports(after);
  outcome.kind = failures.empty() ? RepairOutcome::Kind::repaired : RepairOutcome::Kind::incomplete;
  if (!failures.empty())
    outcome.why = "the change is made, and the errors that it was for are gone, but\n" + join(failures, "\n");
  outcome.report = std::move(after.report);
}

// Returns the objection to the result, if there is one.
std::optional<std::string> apply_and_prove(const RepairTask& task, const RepairSteps& steps,
                                           const Journal& journal, const Examination& before,
                                           Transaction& transaction, RepairOutcome& outcome) {
  heed_stop_request();
  journal.run_installers([&] { steps.apply(journal); });
  transaction.record_changes();
  heed_stop_request();
  Examination after = examine_after(
      task, before, steps.activation() ? steps.activation()->variables_afterwards() : task.machine.variables);
  heed_stop_request();
  if (auto objection = objection_to_repair(outcome.plan.mended, before, after)) return objection;
  transaction.commit();
  conclude(std::move(after), outcome);
  if (steps.activation()) outcome.activation = steps.activation()->command(task.target.python->conda_program);
  return std::nullopt;
}

}  // namespace

AttemptEnd attempt_repair(const RepairTask& task, const RepairSite& site, const RepairSteps& steps,
                          const IndexClient& releases, const Journal& journal, RepairOutcome& outcome) {
  const RepairPlan& plan = outcome.plan;
  std::optional<StopRequests> stop_requests;
  std::optional<Transaction> transaction;
  bool is_refuted = false;
  outcome.kind = RepairOutcome::Kind::failed;
  try {
    const Examination before = examine_before(task, plan);
    if (const std::optional<std::string> reason = reason_to_leave_alone(plan.mended, before)) {
      weigh_live_imports(outcome.report, before.imports);
      throw RepairError(*reason);
    }
    const auto fetch_wheels = [&](const std::vector<PackageChange>& changes, const WheelTool& tool) {
      download_wheels(changes, releases, tool, journal, task.dialogue.ui);
    };
    journal.run_installers([&] { steps.download(journal, fetch_wheels); });
    const Footprint footprint = steps.footprint(journal);
    stop_requests.emplace();
    transaction.emplace(journal, record_for(task, steps, plan, before), footprint, site.scope);
    if (std::optional<std::string> objection =
            apply_and_prove(task, steps, journal, before, *transaction, outcome)) {
      outcome.why = std::move(*objection);
      is_refuted = true;
    }
  } catch (const std::exception& error) {
    outcome.why = error.what();
  }
  if (transaction && outcome.kind == RepairOutcome::Kind::failed)
    roll_back(task.dialogue, outcome, [&] { return transaction->roll_back(); });
  const bool may_try_others =
      is_refuted && outcome.kind == RepairOutcome::Kind::rolled_back && !StopRequests::has_come();
  return may_try_others ? AttemptEnd::refuted : AttemptEnd::settled;
}

}  // namespace stackmend
