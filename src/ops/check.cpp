#include "diagnose/check.h"

#include "ops/check/snapshot_check.h"
#include "ops/check/wheel_check.h"
#include "ops/common/check_options.h"
#include "ops/common/diagnosis.h"
#include "ops/common/examined_machine.h"
#include "ops/common/gpu_facts.h"
#include "ops/common/live_imports.h"
#include "ops/common/releases.h"
#include "ops/common/snapshots.h"
#include "ops/output.h"
#include "ops/platform_options.h"
#include "ops/repair/fix_hint.h"
#include "ops/repair/unfinished_repair.h"

namespace stackmend {
namespace {

int run_check(const Arguments& arguments) {
  const std::future<void> tables = read_tables_ahead();
  if (const std::optional<int> status = check_snapshot(arguments)) return *status;
  const Strings imports = imports_of(arguments);
  const ExaminedMachine examined(arguments, read_given_platform(arguments));
  if (names_wheels(examined.machine(), arguments)) {
    const Report report = check_wheels(examined.machine(), imports, arguments);
    return arguments.has("--markdown") ? print_markdown(snapshot_of(examined.machine(), report), arguments)
                                       : print_report(report, arguments);
  }
  const std::vector<Target> targets = examined.targets(arguments.operands);
  const CheckOptions options = check_options_for(examined.machine(), targets, imports, arguments);
  Report report = check(examined.machine(), targets, options);
  plan_gpu_remedies(examined.machine(), targets, options.gpu.get(), report);
  advise_from_releases(examined.machine(), targets, options, arguments, report);
  confirm_live(report, examined.machine(), targets, options.imports, arguments);
  follow_install_rules(examined.machine(), targets, arguments, report);
  for (const Target& target : targets) name_unfinished_repair(examined, target, report);
  if (arguments.has("--markdown"))
    return print_markdown(snapshot_of(examined.machine(), targets.front(), options.gpu.get(), report),
                          arguments);
  const int status = print_report(report, arguments);
  if (targets.size() == 1 && !arguments.has("--json"))
    point_to_fix(report, examined.machine(), targets[0], arguments.operands, arguments);
  return status;
}

}  // namespace

Command check_command() {
  return {
      .name = "check",
      .summary = "Find what is broken, without running any installed package's code (the default command)",
      .operands = "[TARGET...]",
      .operand_help =
          "A venv, conda prefix, Python, executable, library, libtorch folder, opam switch, wheel or "
          "snapshot; the "
          "default is the active environment",
      .options = with_gpu_options(with_platform_options(with_release_options(
          {{"--import", "MODULE", "Only this import; repeat it for several, in order, in one process"},
           {"--markdown", "", "The report for a bug tracker, with personal details masked"},
           live_option(),
           time_limit_option(),
           ExaminedMachine::root_option()}))),
      .examples =
          "  stackmend                                   check the active environment\n"
          "  stackmend check .venv --import torch        only what `import torch` needs\n"
          "  stackmend check build/train --json          one program, for a script to read\n"
          "  stackmend check dist/*.whl                  wheels for any platform, before they are published\n"
          "  stackmend check --root /mnt/image /opt/env  an environment in an unpacked image",
      .run = run_check};
}

}  // namespace stackmend
