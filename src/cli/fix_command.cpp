#include "cli/output.h"
#include "cli/shared_options.h"
#include "cli/terminal_ui.h"
#include "ops/fix.h"
#include "report/repair_report.h"

namespace stackmend {
namespace {

Strings undo_command_line(const FixRequest& request) {
  Strings words = {"stackmend", "undo"};
  if (request.target) words.push_back(*request.target);
  if (request.machine.root) words.insert(words.end(), {"--root", *request.machine.root});
  return words;
}

int exit_status_of(const RepairOutcome& outcome) {
  using Kind = RepairOutcome::Kind;
  if (outcome.kind == Kind::repaired || outcome.kind == Kind::not_needed) return outcome.report.exit_status();
  return outcome.kind == Kind::incomplete && outcome.report.is_undecided() ? k_undecided_status : 1;
}

int run_fix(const Arguments& arguments) {
  const FixRequest request{.target = only_operand(arguments, "`fix` repairs one environment at a time"),
                           .imports = listed_values(arguments, "--import"),
                           .machine = machine_options(arguments),
                           .gpu = gpu_options(arguments),
                           .releases = release_options(arguments),
                           .time_limit = time_limit_of(arguments).value_or(k_default_time_limit),
                           .consent = consent_of(arguments),
                           .trusts_quarantined_files = arguments.has("--trust")};
  TerminalUi ui(arguments);
  const RepairOutcome outcome = ops::fix(request, ui);
  print_result(
      arguments, [&] { return render_repair_json(outcome); },
      [&](Page& page) {
        render_repair_result(outcome, arguments.has("--verbose"), undo_command_line(request), page);
      });
  return exit_status_of(outcome);
}

}  // namespace

Command fix_command() {
  return {
      .name = "fix",
      .summary = "Make the smallest repair, prove it by the real import, and keep a journal for `undo`",
      .operands = "[TARGET]",
      .operand_help = "A venv, conda prefix, Python or opam switch; the default is the active environment",
      .options = with_gpu_options(with_platform_options(with_release_options(
          {{"--dry-run", "", "Only show the repair"},
           {"-y,--yes", "", "Do not ask"},
           {"--import", "MODULE", "Repair only what this import needs; repeat it for several, in order"},
           {"--time-limit", "SECONDS", "For each real import of the proof (default: 120)"},
           {"--trust", "", "Lift macOS's quarantine from the files that it refuses; they are listed first"},
           root_option()}))),
      .examples =
          "  stackmend fix                             repair the active environment, after asking\n"
          "  stackmend fix .venv --dry-run             only show the repair\n"
          "  stackmend fix --import torch --yes        unattended, and only what `import torch` needs\n"
          "  stackmend fix --offline --find-links DIR  from a directory of wheels",
      .run = run_fix,
      .exit_status =
          "0 no error is left, 1 one is, also after a dry run, 2 wrong usage or unreadable input, 3 an "
          "import of the proof could not be decided"};
}

}  // namespace stackmend
