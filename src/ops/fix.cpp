#include "ops/fix.h"

#include "host/file_change.h"
#include "ops/repair/command_repair.h"
#include "ops/repair/import_repair.h"
#include "ops/repair/package_repair.h"
#include "ops/repair/trust_repair.h"
#include "ops/repair/unfinished_repair.h"
#include "repair/repair_error.h"

namespace stackmend {
namespace {

// Nothing may be read from an environment that another repair is changing, or has left half way.
// Returns the refusal, if that stands in the way.
std::optional<RepairOutcome> settle_earlier_repair(Journal& journal, const ExaminedMachine& examined,
                                                   const FixRequest& request,
                                                   const RepairDialogue& dialogue) {
  try {
    dialogue.lock(journal);
    const std::optional<RepairRecord> last = journal.last_to_undo();
    if (!last || !last->is_unfinished()) return std::nullopt;
    const Diagnoser whole(examined.machine(), {examined.target(request.target)}, {}, request.gpu,
                          request.releases);
    settle_unfinished_repair({request, dialogue, whole}, journal, *last);
  } catch (const RepairError& error) {
    return RepairOutcome{RepairOutcome::Kind::refused, error.what()};
  } catch (const FileError& error) {
    return RepairOutcome{RepairOutcome::Kind::refused, error.what()};
  }
  return std::nullopt;
}

RepairOutcome fix_target(const FixRequest& request, Ui& ui) {
  require_module_names(request.imports);
  const RepairDialogue dialogue{ui, request.consent};
  const ExaminedMachine examined(request.machine);
  Target target = examined.target(request.target);
  if (!request.command.empty() &&
      (target.kind != Target::Kind::python || target.python->interpreter.is_assumed))
    throw InputError(target.path +
                     " is no Python environment; `stackmend run --fix -- COMMAND` gets a build through");

  const RepairSite site = site_of(examined.machine(), target);
  Journal journal(examined.root() + site.directory);
  if (journal.exists()) {
    if (auto refusal = settle_earlier_repair(journal, examined, request, dialogue))
      return std::move(*refusal);
    target = examined.target(request.target);
  }

  const Diagnoser diagnoser(examined.machine(), {std::move(target)}, request.imports, request.gpu,
                            request.releases);
  const RepairTask task{request, dialogue, diagnoser};
  if (!request.command.empty()) return repair_for_command(task, site, journal, {request.command});
  if (auto lifted = repair_quarantine(task, examined.root(), journal)) return std::move(*lifted);
  RepairOutcome outcome = repair_failing_imports(task, site, journal, repair_packages(task, site, journal));
  name_unfinished_repair(examined, task.target, outcome.report);
  return outcome;
}

}  // namespace

RepairOutcome ops::fix(const FixRequest& request, Ui& ui) {
  if (request.command.empty()) return fix_target(request, ui);
  if (request.machine.root)
    throw FieldError({RequestField::root},
                     " is for another machine's files, and a command can only run on this one");
  if (!request.imports.empty())
    throw FieldError({RequestField::imports}, " and a command both say what has to work; give one of them");
  FixRequest aimed = request;
  if (!aimed.target)
    aimed.target = python_of_command(ExaminedMachine(request.machine).machine(), request.command);
  RepairOutcome outcome = fix_target(aimed, ui);
  if (outcome.command) outcome.command->target = aimed.target;
  return outcome;
}

}  // namespace stackmend
