#include "ops/common/log_report.h"

#include "ops/output.h"
#include "report/terminal_report.h"

namespace stackmend {
namespace {

constexpr size_t k_full_findings = 3;

}  // namespace

Report report_of(const std::string& command, Strings targets, LogDiagnosis diagnosis) {
  Report report{.command = command,
                .targets = std::move(targets),
                .unknown = std::move(diagnosis.unexplained),
                .examined = std::move(diagnosis.examined)};
  if (!report.unknown.empty()) report.verdict = "no known cause";
  for (LogFinding& each : diagnosis.findings) {
    if (each.finding.code == Code::program_error) report.verdict = "no fault of the installation found";
    report.findings.push_back(std::move(each.finding));
  }
  report.unknown.insert(report.unknown.end(), diagnosis.unknown.begin(), diagnosis.unknown.end());
  return report;
}

void print_log_report(const Report& report, const Arguments& arguments, Stream stream) {
  const bool is_short = report.count(Severity::error) == 0 && report.findings.size() <= k_full_findings;
  Page page = page_for(stream);
  render_terminal(report, arguments.has("--verbose") || is_short ? Detail::everything : Detail::one_screen,
                  page);
  write_to(stream, page.text());
}

}  // namespace stackmend
