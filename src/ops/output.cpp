#include "ops/output.h"

#include "host/stop_request.h"
#include "report/json_report.h"
#include "report/terminal_report.h"

namespace stackmend {

Page page_for(Stream stream, Os os) {
  const Terminal terminal = terminal_of(stream);
  return {terminal.colour, terminal.columns, choose_shell(os, process_variables()), os};
}

Detail detail_of(const Arguments& arguments) {
  return arguments.has("--verbose") ? Detail::everything : Detail::one_screen;
}

int print_report(const Report& report, const Arguments& arguments) {
  if (arguments.has("--json")) {
    write_to(Stream::output, render_json(report));
  } else {
    Page page = page_for(Stream::output, report.os);
    render_terminal(report, detail_of(arguments), page);
    write_to(Stream::output, page.text());
  }
  return report.exit_status();
}

bool user_agrees() { return is_one_of(lower(trim(read_typed_line().value_or(""))), {"y", "yes"}); }

}  // namespace stackmend
