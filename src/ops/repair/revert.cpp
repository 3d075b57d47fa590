#include "ops/repair/revert.h"

#include "base/format.h"
#include "host/stop_request.h"
#include "ops/repair/later_needs.h"
#include "repair/repair_error.h"

namespace stackmend {
namespace {

size_t files_restored_by(const UndoPlan& plan, const UndoResult& result) {
  const auto is_restored = [&](const FileRow& row) {
    const bool has_data =
        row.before.kind == FileFacts::Kind::file || row.before.kind == FileFacts::Kind::link;
    return has_data && !includes(result.not_restored, row.path);
  };
  return plan.marks.size() + static_cast<size_t>(std::ranges::count_if(plan.rows, is_restored));
}

std::string describe_roll_back(const UndoResult& result) {
  if (result.not_restored.empty() && result.kept.empty() && result.left_alone.empty())
    return "\nThe environment is as it was.";
  std::string text = result.not_restored.empty()
                         ? "\nThe repair's own changes are reverted."
                         : compose("\nThese could not be restored: {}.", list_some(result.not_restored));
  if (!result.left_alone.empty())
    text += compose("\nChanged meanwhile, and left alone: {}.", list_some(result.left_alone));
  if (!result.kept.empty())
    text += compose("\nEdited meanwhile, and moved to {}: {}.", result.kept_in, list_some(result.kept));
  return text;
}

}  // namespace

UndoPreview preview_undo(const Journal& journal, const RepairRecord& record, const UndoSite& site) {
  if (site.target == nullptr || !site.target->python) return {plan_undo(journal, record)};
  UndoPreview preview{
      plan_undo(journal, record, files_installed_since(journal, record, site.target->python->packages))};
  preview.later_needs = needs_of_later_packages(*site.machine, *site.target, journal, record, preview.plan);
  return preview;
}

UndoOutcome revert_repair(const Journal& journal, RepairRecord record, const UndoSite& site,
                          const RepairDialogue& dialogue) {
  UndoOutcome outcome{
      .environment = journal.environment(), .record = record, .kept_in = journal.path_of(record, "kept")};
  try {
    const auto make_plan = [&] {
      UndoPreview preview = preview_undo(journal, record, site);
      if (!preview.later_needs.empty()) {
        throw RepairError(
            compose("the undo would break what has been installed since: {}. Uninstall that first, or keep "
                    "the repair with `stackmend undo --forget`",
                    list_some(preview.later_needs)));
      }
      outcome.later_changes.assign(preview.plan.later_changes.begin(), preview.plan.later_changes.end());
      outcome.beyond_recall = preview.plan.beyond_recall;
      return std::move(preview.plan);
    };
    UndoPlan plan = make_plan();
    dialogue.ui.show(event::UndoProposed{outcome});
    if (std::optional<std::string> refusal = dialogue.refusal_of(Proposal::undo_repair)) {
      outcome.why = std::move(*refusal);
      return outcome;
    }
    // The question may have been open for long.
    if (dialogue.consent == Consent::ask) plan = make_plan();
    const StopRequests not_half_way;
    UndoResult result = carry_out(plan, journal, record, RepairRecord::State::undone);
    outcome.record = record;
    outcome.is_done = true;
    outcome.files = files_restored_by(plan, result);
    outcome.beyond_recall = std::move(result.not_restored);
    outcome.left_alone = std::move(result.left_alone);
  } catch (const RepairError& error) {
    outcome.why = error.what();
  } catch (const FileError& error) {
    outcome.why = compose("{}. Nothing is lost: fix that, and run `stackmend undo` again", error.what());
  }
  return outcome;
}

void roll_back(const RepairDialogue& dialogue, RepairOutcome& outcome,
               const std::function<UndoResult()>& restore) {
  dialogue.tell("taking the repair back");
  try {
    outcome.why += describe_roll_back(restore());
    outcome.kind = RepairOutcome::Kind::rolled_back;
  } catch (const std::runtime_error& error) {
    outcome.kind = RepairOutcome::Kind::unfinished;
    outcome.why +=
        compose("\nTaking it back failed too: {}. Nothing is lost: fix that, and run `stackmend undo`.",
                error.what());
  }
}

}  // namespace stackmend
