#include "ops/fix.h"

#include "host/file_change.h"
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

}  // namespace

RepairOutcome ops::fix(const FixRequest& request, Ui& ui) {
  require_module_names(request.imports);
  const RepairDialogue dialogue{ui, request.consent};
  const ExaminedMachine examined(request.machine);
  Target target = examined.target(request.target);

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
  if (auto lifted = repair_quarantine(task, examined.root(), journal)) return std::move(*lifted);
  RepairOutcome outcome = repair_packages(task, site, journal);
  name_unfinished_repair(examined, task.target, outcome.report);
  return outcome;
}

}  // namespace stackmend
