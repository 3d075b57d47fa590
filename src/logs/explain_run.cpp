#include "logs/explain_run.h"

#include "base/format.h"
#include "logs/live_crash.h"
#include "logs/swallowed_imports.h"

namespace stackmend {
namespace {

bool is_about_a_crash(const LogFinding& each) {
  return each.finding.code == Code::crash || each.finding.subject == "illegal instruction";
}

struct Crash {
  std::string signal;
  LogFinding finding;
};

std::optional<Crash> crash_of(const WatchedRun& run) {
  for (const LiveProcess& process : run.processes) {
    if (const std::string signal = fatal_signal_of(process); !signal.empty())
      return Crash{signal, crash_finding(process, signal)};
  }
  const std::string& signal = run.crash_signal;
  if (signal.empty()) return std::nullopt;
  if (!run.processes.empty() && !run.processes[0].has_ended)
    return Crash{signal, crash_finding(run.processes[0], signal)};
  return Crash{signal,
               {{.code = signal == "SIGILL" ? Code::cpu_unsupported : Code::crash,
                 .subject = signal,
                 .summary = "the command crashed with " + signal,
                 .fault = {.source = Fault::Source::log}}}};
}

void add_crash(std::vector<LogFinding>& findings, Crash crash) {
  std::erase_if(findings, is_about_a_crash);
  // A library that aborts says why, and that is the better answer.
  if (!findings.empty() && findings[0].finding.severity == Severity::error && crash.signal == "SIGABRT") {
    findings[0].finding.effect = crash.finding.finding.summary;
  } else {
    findings.insert(findings.begin(), std::move(crash.finding));
  }
}

void add_swallowed(std::vector<LogFinding>& findings, std::vector<LogFinding> swallowed) {
  for (LogFinding& each : swallowed) {
    const auto is_same = [&](const LogFinding& known) {
      return known.finding.subject == each.finding.subject;
    };
    const auto known = std::find_if(findings.begin(), findings.end(), is_same);
    if (known == findings.end()) {
      findings.push_back(std::move(each));
    } else if (each.finding.severity < known->finding.severity) {
      *known = std::move(each);
    }
  }
}

}  // namespace

LogDiagnosis explain_run(WatchedRun run, const Machine& machine) {
  LogDiagnosis diagnosis = explain_log(
      std::move(run.output),
      {.name = run.name, .has_failed = run.has_failed, .audience = run.audience, .is_of_this_machine = true},
      machine);
  std::vector<LogFinding>& findings = diagnosis.findings;
  if (!run.has_failed) {
    std::erase_if(findings, [](const LogFinding& each) {
      return !each.is_lasting || each.finding.severity == Severity::note;
    });
    diagnosis.unexplained.clear();
    diagnosis.tracebacks.clear();
  }
  if (std::optional<Crash> crash = crash_of(run)) {
    add_crash(findings, std::move(*crash));
    diagnosis.unexplained.clear();
  }
  std::set<std::string> libraries;
  for (const LiveProcess& process : run.processes) {
    add_swallowed(findings, swallowed_imports(process, machine, run.audience));
    libraries.insert(process.libraries.begin(), process.libraries.end());
  }
  std::stable_sort(findings.begin(), findings.end(), [](const LogFinding& a, const LogFinding& b) {
    return a.finding.severity < b.finding.severity;
  });
  if (!run.processes.empty()) {
    diagnosis.examined.push_back(compose("the imports of {}, with {} loaded",
                                         count_of(run.processes.size(), "Python process", "Python processes"),
                                         count_of(libraries.size(), "library", "libraries")));
  }
  diagnosis.libraries.assign(libraries.begin(), libraries.end());
  return diagnosis;
}

}  // namespace stackmend
