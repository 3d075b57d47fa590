#include "cli/output.h"
#include "ops/history.h"
#include "report/history_report.h"

namespace stackmend {
namespace {

int run_history(const Arguments& arguments) {
  const NameHistory result = ops::history({arguments.operands});
  print_result(
      arguments, [&] { return render_history_json(result); },
      [&](Page& page) { render_history(result, page); });
  return result.report.exit_status();
}

}  // namespace

Command history_command() {
  return {.name = "history",
          .summary = "Say which versions of a package have a name, and what replaced it",
          .operands = "NAME...",
          .operand_help =
              "A module, a name in it or a member of a class; its last parts alone; or a callable with a "
              "parameter",
          .examples =
              "  stackmend history numpy.float_              when it went, and where\n"
              "  stackmend history cached_download           in whichever package\n"
              "  stackmend history \"httpx.Client(proxies=)\"  a parameter",
          .run = run_history,
          .exit_status = "0, 2 for what is not a name, or 3 if no release in the history shows it"};
}

}  // namespace stackmend
