#include "ops/common/log_report.h"

namespace stackmend {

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

}  // namespace stackmend
