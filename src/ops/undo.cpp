#include "ops/undo.h"

#include "base/path.h"
#include "ops/common/examined_machine.h"
#include "ops/repair/revert.h"
#include "repair/repair_error.h"
#include "repair/site.h"

namespace stackmend {
namespace {

struct UndoTarget {
  std::string environment;
  std::optional<Target> target;
};

std::string active_environment(const Machine& machine) {
  for (const char* variable : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
    if (!machine.variable(variable).empty()) return machine.variable(variable);
  }
  return ".venv";
}

// An interrupted repair may have left no Python to find, so a directory with a journal needs none.
UndoTarget find_undo_target(const ExaminedMachine& examined, const std::optional<std::string>& name) {
  const Machine& machine = examined.machine();
  const std::string named = name.value_or(active_environment(machine));
  const std::string directory = machine.files.real_path(join_path(machine.working_directory, named));
  const bool has_journal =
      !named.empty() && machine.files.is_directory(join_path(directory, k_journal_directory));
  UndoTarget found{directory};
  try {
    found.target = examined.target(has_journal ? directory : name);
  } catch (const InputError&) {
    if (!has_journal) throw;
  }
  if (!has_journal) found.environment = site_of(machine, *found.target).directory;
  found.environment.insert(0, examined.root());
  if (machine.is_foreign) found.target.reset();
  return found;
}

UndoOutcome forget_repair(const Journal& journal, const RepairRecord& record,
                          const RepairDialogue& dialogue) {
  UndoOutcome outcome{.environment = journal.environment(), .record = record};
  dialogue.ui.show(event::UndoProposed{outcome});
  if (std::optional<std::string> refusal = dialogue.refusal_of(Proposal::forget_repair)) {
    outcome.why = std::move(*refusal);
    return outcome;
  }
  journal.forget(record);
  outcome.is_forgotten = true;
  outcome.why = "the repair stays, and is gone from the journal";
  return outcome;
}

}  // namespace

UndoOutcome ops::undo(const UndoRequest& request, Ui& ui) {
  const RepairDialogue dialogue{ui, request.consent};
  const ExaminedMachine examined(request.machine);
  const UndoTarget found = find_undo_target(examined, request.target);
  Journal journal(found.environment);
  try {
    if (journal.exists()) dialogue.lock(journal);
    const std::optional<RepairRecord> record = journal.last_to_undo();
    if (!record)
      return {.environment = found.environment, .why = found.environment + " has no repair to revert"};
    if (request.forgets) return forget_repair(journal, *record, dialogue);
    return revert_repair(journal, *record,
                         found.target ? UndoSite{&examined.machine(), &*found.target} : UndoSite(), dialogue);
  } catch (const RepairError& error) {
    return {.environment = found.environment, .why = error.what()};
  } catch (const FileError& error) {
    return {.environment = found.environment, .why = error.what()};
  }
}

RepairHistory ops::list_repairs(const UndoRequest& request) {
  const Journal journal(find_undo_target(ExaminedMachine(request.machine), request.target).environment);
  return {journal.environment(), journal.records()};
}

}  // namespace stackmend
