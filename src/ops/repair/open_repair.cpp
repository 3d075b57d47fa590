#include "ops/repair/open_repair.h"

#include <utility>

#include "base/format.h"
#include "ops/repair/wheel_download.h"
#include "repair/repair_error.h"

namespace stackmend {

OpenRepair::OpenRepair(const RepairTask& task, const RepairSite& site, Journal& journal,
                       const IndexClient& releases, const RepairPlan& earlier)
    : m_task(task),
      m_site(site),
      m_journal(journal),
      m_releases(releases),
      m_known_repairs(journal.records().size()),
      m_follows_a_commit(!earlier.is_empty()),
      m_plan(earlier) {
  if (task.target.python->kind == PythonEnvironment::Kind::conda)
    m_conda.emplace(task.machine, *task.target.python, task.request.releases.is_offline);
}

RepairSteps OpenRepair::steps_for(const RepairPlan& plan) const {
  return {m_task.machine, m_task.target, plan, m_conda ? &*m_conda : nullptr,
          [this](std::string activity) { m_task.dialogue.tell(std::move(activity)); }};
}

std::vector<ChangedPackage> OpenRepair::packages_of(const RepairPlan& plan) const {
  return steps_for(plan).packages();
}

// An entry that was only a trial is of no use to anybody, unless it has kept a file aside.
void OpenRepair::clear() {
  std::optional<RepairRecord> record = m_journal.last_to_undo();
  if (m_transaction) {
    m_last_undo = m_transaction->roll_back();
    m_transaction.reset();
  } else if (std::exchange(m_follows_a_commit, false) && record) {
    m_last_undo =
        carry_out(plan_undo(m_journal, *record), m_journal, *record, RepairRecord::State::rolled_back);
  } else {
    return;
  }
  record->state = RepairRecord::State::rolled_back;
  if (m_last_undo.kept.empty()) m_journal.forget(*record);
}

void OpenRepair::install(const RepairPlan& plan) {
  if (const auto reason = reason_to_refuse(m_task.machine, m_task.target, m_site, plan))
    throw RepairError(*reason);
  m_task.dialogue.lock(m_journal);
  if (m_known_repairs && m_journal.records().size() != m_known_repairs)
    throw RepairError("another repair has been made in the meantime; run `stackmend fix` again");
  m_known_repairs.reset();
  if (!m_stop_requests) m_stop_requests.emplace();

  m_holds_its_plan = false;
  clear();
  if (!m_last_undo.not_restored.empty())
    throw RepairError(compose("{} could not be restored", list_some(m_last_undo.not_restored)));
  m_plan = plan;
  if (!plan.is_empty()) {
    const RepairSteps steps = steps_for(m_plan);
    const auto fetch_wheels = [&](const std::vector<PackageChange>& changes, const WheelTool& tool) {
      download_wheels(changes, m_releases, tool, m_journal, m_task.dialogue.ui);
    };
    m_journal.run_installers([&] { steps.download(m_journal, fetch_wheels); });
    RepairRecord record = record_of(m_task.target, steps, plan);
    record.is_proven_by_command = true;
    m_transaction.emplace(m_journal, std::move(record), steps.footprint(m_journal), m_site.scope);
    m_has_begun = true;
    m_journal.run_installers([&] { steps.apply(m_journal); });
    m_transaction->record_changes();
  }
  m_holds_its_plan = true;
}

void OpenRepair::commit(RepairOutcome& outcome) {
  if (m_transaction) m_transaction->commit();
  m_transaction.reset();
  const RepairSteps steps = steps_for(m_plan);
  outcome.plan = m_plan;
  outcome.packages = steps.packages();
  if (steps.activation())
    outcome.activation = steps.activation()->command(m_task.target.python->conda_program);
}

UndoResult OpenRepair::roll_back() {
  if (m_transaction) m_last_undo = m_transaction->roll_back();
  m_transaction.reset();
  return m_last_undo;
}

}  // namespace stackmend
