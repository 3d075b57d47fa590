#include "ops/repair/unfinished_repair.h"

#include "base/error.h"
#include "base/format.h"
#include "formats/requirement.h"
#include "ops/common/live_imports.h"
#include "ops/repair/revert.h"
#include "repair/repair_error.h"
#include "repair/site.h"

namespace stackmend {
namespace {

bool has_lost_a_package(const RepairRecord& record, const Target& target) {
  return target.python && std::ranges::any_of(record.packages, [&](const ChangedPackage& change) {
           const auto is_it = [&](const Package& each) {
             return normal_package_name(each.name) == normal_package_name(change.name);
           };
           return !change.from.empty() && !change.to.empty() &&
                  std::ranges::none_of(target.python->packages, is_it);
         });
}

bool is_installed(const Journal& journal, const RepairRecord& record) {
  return record.state == RepairRecord::State::applying && journal.has_changes(record);
}

// The user may have put things right by hand since.
bool is_half_way(const Journal& journal, const RepairRecord& record, const Target& target,
                 const Report& report) {
  return !is_installed(journal, record) &&
         (report.count(Severity::error) > 0 || has_lost_a_package(record, target));
}

bool imports_work(const RepairTask& task, const RepairRecord& record) {
  std::vector<LiveImport> imports;
  for (const std::string& modules : record.imports) imports.push_back({.modules = modules});
  if (imports.empty()) return true;
  task.dialogue.tell(compose("importing {} to prove it", list_some(record.imports)));
  run_live_imports(imports, task.machine, task.target, task.request.time_limit);
  return std::ranges::all_of(
      imports, [](const LiveImport& each) { return each.outcome == LiveImport::Outcome::worked; });
}

}  // namespace

void name_unfinished_repair(const ExaminedMachine& examined, const Target& target, Report& report) {
  const std::string environment = site_of(examined.machine(), target).directory;
  const Journal journal(examined.root() + environment);
  std::optional<RepairRecord> record;
  try {
    record = journal.last_to_undo();
  } catch (const std::runtime_error& error) {
    report.unknown.push_back({"whether a repair is unfinished", error.what()});
  }
  if (!record || !record->is_unfinished()) return;

  const auto undo = [&](const Strings& options) {
    Strings command = {"stackmend", "undo", environment};
    if (!examined.root().empty()) command.insert(command.end(), {"--root", examined.root()});
    command.insert(command.end(), options.begin(), options.end());
    return std::vector<Action>{ManualCommand{command}};
  };
  const bool is_broken = is_half_way(journal, *record, target, report);
  Finding finding{
      .code = Code::unfinished_repair,
      .severity = is_broken ? Severity::error : Severity::warning,
      .subject = compose("repair {}", record->number),
      .summary = compose("{} {} ({}) was interrupted, or is still running; `stackmend undo` reverts it",
                         record->state == RepairRecord::State::undoing ? "the unfinished undo of repair"
                                                                       : "the unfinished repair",
                         record->number, list_some(record->steps)),
      .effect = is_installed(journal, *record) ? "its packages are installed, and were never proven"
                                               : "its packages may be half installed",
      .remedies = {{"take it back", false, undo({})}}};
  if (!is_broken) finding.remedies.push_back({"keep the environment as it is", false, undo({"--forget"})});
  report.findings.insert(report.findings.begin(), std::move(finding));
  put_gravest_first(report.findings);
}

void settle_unfinished_repair(const RepairTask& task, const Journal& journal, RepairRecord record) {
  const Report report = task.diagnoser.find_faults();
  if (!is_installed(journal, record) && !is_half_way(journal, record, task.target, report)) return;
  if (is_installed(journal, record) && !record.is_proven_by_command && report.count(Severity::error) == 0) {
    task.dialogue.tell("an interrupted repair has installed its packages, and is still to be proven");
    if (const std::optional<std::string> refusal = task.dialogue.refusal_of(Proposal::finish_repair))
      throw RepairError("an interrupted repair is still to be finished: " + *refusal);
    if (imports_work(task, record)) return journal.set_state(record, RepairRecord::State::applied);
  }
  const UndoSite site{&task.machine, &task.target};
  if (const UndoPreview preview = preview_undo(journal, record, site);
      preview.plan.has_later_work || !preview.later_needs.empty())
    return task.dialogue.tell("an interrupted repair stays as it is, because later work depends on it");
  task.dialogue.tell("an interrupted repair has to be taken back first");
  const UndoOutcome undo = revert_repair(journal, record, site, task.dialogue);
  if (!undo.is_done) throw RepairError("an interrupted repair is still to be taken back: " + undo.why);
  task.dialogue.ui.show(event::InterruptedRepairUndone{undo});
}

}  // namespace stackmend
