#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/format.h"
#include "base/url_mask.h"
#include "host/watched_command.h"
#include "logs/wording.h"
#include "ops/common/examined_machine.h"
#include "ops/common/gpu_facts.h"
#include "ops/common/log_report.h"
#include "ops/common/releases.h"
#include "ops/output.h"
#include "ops/repair/fix_hint.h"
#include "ops/run/run_fix_report.h"
#include "report/json_report.h"
#include "report/shell.h"
#include "solve/planned_remedies.h"

namespace stackmend {
namespace {

void print_run(const Strings& command, FixOutcome outcome, const Arguments& arguments,
               const Machine& machine) {
  ObservedRun& run = outcome.furthest;
  const Strings libraries = run.diagnosis.libraries;
  if (arguments.has("--verbose")) {
    for (const std::string& library : libraries) run.diagnosis.examined.push_back("loaded " + library);
  }
  const Strings targets = {
      compose("stackmend: `{}` {}", clip(mask_urls(shell_line(command)), 0, 80), run.end.describe())};
  const bool is_checked = run.diagnosis.has_error() && run.diagnosis.findings.front().is_checked;
  Report report = report_of("run", targets, std::move(run.diagnosis));
  if (is_checked && run.target && run.target->python)
    narrow_drift_remedy(knowledge(), run.target->python->packages, report.findings.front());
  if (run.target) follow_install_rules(machine, {&*run.target, 1}, arguments, report);
  if (arguments.has("--json")) {
    nlohmann::ordered_json document = report_json(report);
    document["status"] = shell_status(outcome.last_end);
    document["libraries"] = libraries;
    if (arguments.has("--fix")) document["fix"] = fix_outcome_json(outcome, machine);
    return write_to(Stream::output, json_text(document));
  }
  if (was_stopped(outcome.last_end)) return;
  if (!run.end.succeeded() || !report.findings.empty() || arguments.has("--verbose")) {
    write_to(Stream::error, "\n");
    print_log_report(report, arguments, Stream::error);
  }
  if (!arguments.has("--fix")) {
    if (!is_checked || !run.target) return point_to_run_fix(report, command, Stream::error);
    return point_to_fix(report, machine, *run.target, {run.interpreters.front()}, arguments, Stream::error);
  }
  Page page = page_for(Stream::error);
  render_fix_outcome(outcome, machine, page);
  write_to(Stream::error, page.text());
}

FixOutcome run_once(const Strings& command, const Arguments& arguments, const Machine& machine) {
  ObservedRun run = observe_run(command, arguments, machine);
  const auto end = run.end;
  return {.last_end = end, .furthest = std::move(run)};
}

int run_run(const Arguments& arguments) {
  const Strings& command = arguments.operands;
  if (command.empty()) throw InputError("run needs a command: stackmend run -- pip install h5py");
  for (const char* option : {"--yes", "--tries", "--gpu"}) {
    if (arguments.has(option) && !arguments.has("--fix"))
      throw InputError(compose("{} goes with --fix", option));
  }
  const ExaminedMachine examined(arguments);
  const Machine& machine = examined.machine();
  // A card that nobody knows is better refused before a long build than after it.
  if (arguments.has("--gpu")) read_gpu(machine, knowledge(), arguments);
  FixOutcome outcome = (arguments.has("--fix") ? run_with_remedies : run_once)(command, arguments, machine);
  const ChildEnd end = outcome.last_end;
  print_run(command, std::move(outcome), arguments, machine);
  die_if_stopped(end);
  return shell_status(end);
}

}  // namespace

Command run_command() {
  return {
      .name = "run",
      .summary = "Run a build or a program; explain a failure, and with --fix get past it",
      .operands = "-- COMMAND...",
      .operand_help = "The command and its arguments, after `--`",
      .options = {{"--fix", "",
                   "Change the command's variables and options to suit this machine, and try again"},
                  {"-y,--yes", "", "With --fix: do not ask before each try"},
                  {"--tries", "N", "With --fix: the most remedies to try (default: 10)"},
                  {"--gpu", "NAME|CC|none", "With --fix: the card to compile for, if not this machine's"},
                  tables_option(),
                  {"--no-probe", "", "Only read the output; leave Python's start-up alone"}},
      .examples =
          "  stackmend run -- python train.py         explain a failure, a crash or a swallowed import\n"
          "  stackmend run --fix -- pip install h5py  get a build through",
      .run = run_run,
      .exit_status =
          "that of the command's last run, or 2 for wrong usage or for output that could not be passed on"};
}

}  // namespace stackmend
