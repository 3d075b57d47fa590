#include "base/error.h"
#include "base/format.h"
#include "base/path.h"
#include "ops/common/examined_machine.h"
#include "ops/output.h"
#include "ops/repair/repair_dialogue.h"
#include "ops/repair/take_back.h"
#include "repair/repair_error.h"
#include "repair/site.h"
#include "report/undo_report.h"

namespace stackmend {
namespace {

struct UndoTarget {
  std::string environment;
  std::optional<Target> target;
};

// An interrupted repair may have left no Python to find, so a folder with a journal needs none.
UndoTarget find_undo_target(const ExaminedMachine& examined, const Strings& operands) {
  const Machine& machine = examined.machine();
  std::string named = operands.empty() ? machine.variable("VIRTUAL_ENV") : operands.front();
  if (operands.empty() && named.empty()) named = machine.variable("CONDA_PREFIX");
  if (operands.empty() && named.empty()) named = ".venv";
  const std::string folder = machine.files.real_path(join_path(machine.working_folder, named));
  const bool has_journal = !named.empty() && machine.files.is_folder(join_path(folder, k_journal_folder));
  UndoTarget found{folder};
  try {
    found.target = std::move(examined.targets(has_journal ? Strings{folder} : operands).front());
  } catch (const InputError&) {
    if (!has_journal) throw;
  }
  if (!has_journal) found.environment = site_of(machine, *found.target).folder;
  found.environment.insert(0, examined.root());
  if (machine.is_foreign) found.target.reset();
  return found;
}

int list_repairs(const Journal& journal, const Arguments& arguments) {
  const std::vector<RepairRecord> records = journal.records();
  if (arguments.has("--json")) {
    write_to(Stream::output, render_journal_json(journal.environment(), records));
  } else {
    show(arguments, [&](Page& page) { render_journal(journal.environment(), records, page); });
  }
  return 0;
}

UndoOutcome forget_repair(const Journal& journal, const RepairRecord& record, const Arguments& arguments) {
  UndoOutcome outcome{.environment = journal.environment(), .record = record};
  show(arguments, [&](Page& page) { render_undo_plan(outcome, page); });
  outcome.why = refusal_to("Keep the environment as it is, and delete what an undo would need?", arguments);
  if (!outcome.why.empty()) return outcome;
  journal.forget(record);
  outcome.is_forgotten = true;
  outcome.why = "the repair stays, and is gone from the journal";
  return outcome;
}

UndoOutcome undo_last(Journal& journal, const Machine& machine, const UndoTarget& found,
                      const Arguments& arguments) {
  try {
    if (journal.exists()) lock_journal(journal);
    const std::optional<RepairRecord> record = journal.last_to_undo();
    if (!record)
      return {.environment = found.environment, .why = found.environment + " has no repair to take back"};
    if (arguments.has("--forget")) return forget_repair(journal, *record, arguments);
    return take_back(journal, *record, found.target ? UndoSite{&machine, &*found.target} : UndoSite(),
                     arguments);
  } catch (const RepairError& error) {
    return {.environment = found.environment, .why = error.what()};
  } catch (const FileError& error) {
    return {.environment = found.environment, .why = error.what()};
  }
}

int run_undo(const Arguments& arguments) {
  if (arguments.operands.size() > 1) throw InputError("`undo` takes one environment at a time");
  const ExaminedMachine examined(arguments);
  const UndoTarget found = find_undo_target(examined, arguments.operands);
  Journal journal(found.environment);
  if (arguments.has("--list")) return list_repairs(journal, arguments);
  const UndoOutcome outcome = undo_last(journal, examined.machine(), found, arguments);
  if (arguments.has("--json")) {
    write_to(Stream::output, render_undo_json(outcome));
  } else {
    show(arguments, [&](Page& page) { render_undo_result(outcome, page); });
  }
  const bool is_whole = outcome.is_done && outcome.beyond_recall.empty();
  return is_whole || outcome.is_forgotten ? 0 : 1;
}

}  // namespace

Command undo_command() {
  return {
      .name = "undo",
      .summary = "Take the last repair back, byte for byte and without a network",
      .operands = "[TARGET]",
      .operand_help = "The environment that `fix` repaired; the default is the active one",
      .options = {{"-y,--yes", "", "Do not ask"},
                  {"--dry-run", "", "Only show what would be taken back"},
                  {"--list", "", "Show the journal"},
                  {"--forget", "", "Keep the last repair for good, and free the space of its saved files"},
                  ExaminedMachine::root_option()},
      .examples =
          "  stackmend undo                take back the last repair of the active environment\n"
          "  stackmend undo .venv --list   what has been repaired there",
      .run = run_undo,
      .exit_status = "0 done, 1 not, or not wholly, 2 wrong usage or a journal that cannot be read"};
}

}  // namespace stackmend
