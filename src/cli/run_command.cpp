#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/format.h"
#include "base/path.h"
#include "cli/examined_machine.h"
#include "cli/log_report.h"
#include "diagnose/settle_log.h"
#include "host/watched_command.h"
#include "logs/explain_run.h"
#include "logs/log_scanner.h"
#include "logs/wording.h"
#include "probe/live_probe.h"
#include "probe/target.h"
#include "report/json_report.h"
#include "report/shell.h"

namespace stackmend {
namespace {

LogFinding start_failure(const std::string& program, const ChildEnd& end, const Machine& machine) {
  const std::string path =
      join_path(machine.working_folder, find_program(program, machine.variable("PATH")).value_or(program));
  const std::string summary = compose("{} {}", program, end.describe());
  if (shell_status(end) == k_not_executable_status) {
    return {{.code = contains(summary, "format") ? "wrong-architecture" : "permission-denied",
             .subject = program,
             .summary = summary}};
  }
  if (machine.files.status(path).kind == FileKind::absent) {
    return {.finding = {.code = "tool-missing",
                        .subject = program,
                        .summary = program + " is not installed, or not on PATH"},
            .look = contains(program, "/") ? "" : "program",
            .wanted = program};
  }
  return {{.code = "env-path-invalid",
           .subject = program,
           .summary = program + " is there, but the interpreter or file that it leads to is gone"}};
}

struct Outcome {
  ChildEnd end;
  LogDiagnosis diagnosis;
  std::string interpreter;  // of the last Python that ran
};

Outcome watch(const Strings& command, const Arguments& arguments, const Machine& machine) {
  const LiveProbe probe;
  const bool probes = !arguments.has("--no-probe");
  LogScanner scanner;
  const ChildEnd end = watch_command(
      {.arguments = command,
       .variables = probes ? probe.variables_for(command, machine.variables) : machine.variables,
       .output_to_errors = arguments.has("--json")},
      [&](std::string_view lines) { scanner.feed(lines); });
  if (was_stopped(end)) return {end};
  if (end.kind == ChildEnd::Kind::not_started)
    return {end, {.findings = {start_failure(command[0], end, machine)}}};
  // Whoever sends SIGKILL, it is mostly the kernel's answer to a lack of memory, which the rules know.
  if (end.kind == ChildEnd::Kind::signalled && signal_name(end.number) == "SIGKILL") scanner.feed("Killed\n");
  std::vector<LiveProcess> processes = probe.processes();
  const std::string interpreter = processes.empty() ? "" : processes.back().interpreter;
  LogDiagnosis diagnosis = explain_run({.output = scanner.finish(),
                                        .processes = std::move(processes),
                                        .has_failed = !end.succeeded(),
                                        .crash_signal = is_crash(end) ? signal_name(end.number) : ""},
                                       machine);
  if (probes && !probe.is_ready())
    diagnosis.unknown.push_back({"Python's imports", "no temporary folder could be written"});
  return {end, std::move(diagnosis), interpreter};
}

void settle(Outcome& outcome, const Machine& machine) {
  std::optional<Target> target;
  try {
    if (!outcome.interpreter.empty()) target = probe_target(machine, outcome.interpreter);
  } catch (const InputError&) {
    // It was a build's temporary environment, and is gone.
  }
  const bool has_python = target && target->python;
  settle_log(outcome.diagnosis, machine, target,
             has_python ? Strings{target->python->interpreter.prefix} : Strings());
}

void print(const Strings& command, Outcome outcome, const Arguments& arguments) {
  const Strings libraries = outcome.diagnosis.libraries;
  if (arguments.has("--verbose")) {
    for (const std::string& library : libraries) outcome.diagnosis.examined.push_back("loaded " + library);
  }
  const Strings targets = {
      compose("stackmend: `{}` {}", clip(shell_line(command), 0, 80), outcome.end.describe())};
  const Report report = report_of("run", targets, std::move(outcome.diagnosis));
  if (arguments.has("--json")) {
    nlohmann::ordered_json document = report_json(report);
    document["status"] = shell_status(outcome.end);
    document["libraries"] = libraries;
    write_to(Stream::output, json_text(document));
  } else if (!was_stopped(outcome.end) &&
             (!outcome.end.succeeded() || !report.findings.empty() || arguments.has("--verbose"))) {
    write_to(Stream::error, "\n");
    print_log_report(report, arguments, Stream::error);
  }
}

int run_run(const Arguments& arguments) {
  const Strings& command = arguments.operands;
  if (command.empty()) throw InputError("run needs a command: stackmend run -- pip install h5py");
  const ExaminedMachine examined(arguments);
  Outcome outcome = watch(command, arguments, examined.machine());
  if (!outcome.diagnosis.findings.empty() || !outcome.diagnosis.unexplained.empty())
    settle(outcome, examined.machine());
  const ChildEnd end = outcome.end;
  print(command, std::move(outcome), arguments);
  die_if_stopped(end);
  return shell_status(end);
}

}  // namespace

Command run_command() {
  return {.name = "run",
          .summary = "Run a build or a program, and explain a failure, a crash or a swallowed import",
          .operand_name = "COMMAND",
          .operand_help = "The command and its arguments, after `--`",
          .options = {{"--no-probe", "", "Only read the output; leave Python's start-up alone"}},
          .examples = "  stackmend run -- pip install h5py\n  stackmend run -- python train.py",
          .run = run_run};
}

}  // namespace stackmend
