#include "cli/output.h"
#include "cli/shared_options.h"
#include "cli/terminal_ui.h"
#include "ops/check.h"
#include "report/json_report.h"

namespace stackmend {
namespace {

int run_check(const Arguments& arguments) {
  const CheckRequest request{.targets = arguments.operands,
                             .imports = listed_values(arguments, "--import"),
                             .machine = machine_options(arguments),
                             .gpu = gpu_options(arguments),
                             .releases = release_options(arguments),
                             .is_live = arguments.has("--live"),
                             .time_limit = time_limit_of(arguments),
                             .is_for_others = wants_markdown(arguments),
                             .has_added_tables = arguments.has("--tables")};
  TerminalUi ui(arguments);
  const CheckResult result = ops::check(request, ui);
  if (result.masked) return print_markdown(*result.masked, arguments);
  const Report& report = result.report;
  print_result(
      arguments, [&] { return render_json(report); },
      [&](Page& page) { render_terminal(report, detail_of(arguments), page); }, report.os);
  print_next_step(result.next_step, request.targets, {}, arguments, report.os, Stream::output);
  return report.exit_status();
}

}  // namespace

Command check_command() {
  return {
      .name = "check",
      .summary = "Find what is broken, without running any installed package's code (the default command)",
      .operands = "[TARGET...]",
      .operand_help =
          "A venv, conda prefix, Python, executable, library, libtorch directory, opam switch, wheel, "
          "Dockerfile or "
          "snapshot; the "
          "default is the active environment",
      .options = with_gpu_options(with_platform_options(with_release_options(
          {{"--import", "MODULE", "Only this import; repeat it for several, in order, in one process"},
           {"--markdown", "", "The report for a bug tracker, with personal details masked"},
           {"--live", "", "Also do the real imports, in child processes; this runs the packages' code"},
           {"--time-limit", "SECONDS", "For each import of --live (default: 120)"},
           root_option()}))),
      .examples =
          "  stackmend                                   check the active environment\n"
          "  stackmend check .venv --import torch        only what `import torch` needs\n"
          "  stackmend check build/train --json          one program, for a script to read\n"
          "  stackmend check dist/*.whl                  wheels for any platform, before they are published\n"
          "  stackmend check --root /mnt/image /opt/env  an environment in an unpacked image",
      .run = run_check};
}

}  // namespace stackmend
