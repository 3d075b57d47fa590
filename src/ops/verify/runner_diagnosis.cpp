#include "ops/verify/runner_diagnosis.h"

#include "base/format.h"
#include "diagnose/check.h"
#include "diagnose/settle_log.h"
#include "host/watched_command.h"
#include "logs/explain_run.h"
#include "logs/log_scanner.h"
#include "probe/live_probe.h"

namespace stackmend::verify {
namespace {

constexpr size_t k_last_lines_quoted = 3;
constexpr size_t k_longest_quote = 200;

const Task* task_in_hand(const RunRequest& request, const Transcript& transcript) {
  const bool is_in_task =
      !transcript.tasks.empty() && transcript.tasks.back().end == TaskRecord::End::unfinished;
  return is_in_task ? request.tasks[transcript.tasks.size() - 1] : nullptr;
}

std::string moment_of(const RunRequest& request, const Transcript& transcript) {
  if (const Task* task = task_in_hand(request, transcript))
    return compose("in {} on {}", task->name, request.device);
  if (transcript.stage == Transcript::Stage::starting) return "while it was being loaded";
  return transcript.stage == Transcript::Stage::ready ? "while getting ready for " + request.device
                                                      : "after its last operation";
}

std::string all_printed(const RunnerOutcome& outcome) {
  const bool has_error = outcome.transcript.stage == Transcript::Stage::unreachable;
  return outcome.printed + "\n" + (has_error ? std::string(after(outcome.transcript.device_text, "\n")) : "");
}

}  // namespace

Finding RunnerDiagnosis::finding(Code code, const std::string& what, std::string_view printed) const {
  Finding found{
      .code = code, .subject = m_installation.name(), .summary = m_installation.name() + " " + what};
  const std::vector<std::string_view> lines = split_lines(trim(printed));
  for (size_t i = lines.size() - std::min(lines.size(), k_last_lines_quoted); i < lines.size(); ++i)
    found.evidence.push_back({compose("it printed: {}", trim(lines[i]).substr(0, k_longest_quote))});
  return found;
}

Findings RunnerDiagnosis::explain(const std::string& printed, const ChildEnd& end,
                                  std::vector<LiveProcess> processes) const {
  // As in `run`: SIGKILL is mostly the kernel's answer to a lack of memory, which the rules know.
  const bool is_killed = end.kind == ChildEnd::Kind::signalled && signal_name(end.number) == "SIGKILL";
  LogDiagnosis diagnosis = explain_run({.name = "the output of " + m_installation.name(),
                                        .output = scan_log(printed + (is_killed ? "\nKilled\n" : "\n")),
                                        .processes = std::move(processes),
                                        .has_failed = true,
                                        .crash_signal = is_crash(end) ? signal_name(end.number) : ""},
                                       m_tested.machine);
  const std::optional<Target>& target = m_tested.target;
  const bool is_python = !m_installation.python.empty();
  if (is_python && diagnosis.entry.empty()) diagnosis.entry = m_installation.name();
  settle_log(diagnosis, m_tested.machine,
             target && is_python == target->python.has_value() ? target : std::nullopt,
             target ? Strings{target->path} : Strings());
  Findings errors;
  for (LogFinding& each : diagnosis.findings) {
    if (each.finding.severity == Severity::error) errors.push_back(std::move(each.finding));
  }
  return errors;
}

// The probe slows every import down, so only a runner that has failed is run again under it.
Findings RunnerDiagnosis::explain_under_probe(RunRequest request, const RunnerOutcome& outcome) const {
  const Task* task = task_in_hand(request, outcome.transcript);
  if (!m_installation.python.empty() && (task == nullptr || task->kind == Task::Kind::answer)) {
    request.tasks = task == nullptr ? Tasks() : Tasks{task};
    request.on_progress = nullptr;
    const LiveProbe probe;
    Installation probed = m_installation;
    probed.variables = probe.variables_for({probed.python}, probed.variables);
    const RunnerOutcome again = m_workbench.run(probed, request);
    if (again.end.describe() == outcome.end.describe() && again.transcript.stage == outcome.transcript.stage)
      return explain(all_printed(again), again.end, probe.processes());
  }
  const bool has_no_traceback = m_installation.python.empty();
  return explain(all_printed(outcome) + (has_no_traceback ? outcome.transcript.device_text : ""),
                 outcome.end);
}

Findings RunnerDiagnosis::of_build(const ChildResult& build) const {
  const std::string& tool = m_installation.build.front();
  if (build.end.kind == ChildEnd::Kind::not_started) {
    Finding missing = finding(tool == "ocamlfind" ? Code::tool_missing : Code::compiler_missing,
                              compose("cannot be tested: {} {}", tool, build.end.describe()), "");
    missing.subject = tool;
    return {missing};
  }
  const std::string printed = build.output + build.errors;
  if (build.end.kind == ChildEnd::Kind::timed_out) {
    return {finding(Code::crash,
                    compose("cannot be tested: {} did not finish in {} s", tool,
                            Workbench::k_build_time_factor * m_workbench.time_limit().count()),
                    printed)};
  }
  Findings found = explain(printed, build.end);
  if (found.empty())
    found = {finding(Code::import_failed,
                     compose("cannot be built against: {} {}", tool, build.end.describe()), printed)};
  for (Finding& each : found)
    each.effect = compose("a small program for {} does not build", m_installation.name());
  return found;
}

Findings RunnerDiagnosis::of_end(const RunRequest& request, const RunnerOutcome& outcome) const {
  const Transcript& said = outcome.transcript;
  const std::string moment = moment_of(request, said);
  if (!said.garbled.empty())
    return {finding(Code::wrong_result, "prints garbage in place of a result " + moment, said.garbled)};
  if (outcome.end.kind == ChildEnd::Kind::timed_out) {
    Finding hang =
        finding(Code::crash,
                compose("hangs {}: it made no progress for {} s", moment, m_workbench.time_limit().count()),
                outcome.printed);
    hang.remedies.push_back({"if this machine is only slow, allow more with --time-limit"});
    return {hang};
  }
  if (outcome.end.kind == ChildEnd::Kind::not_started) {
    const bool is_refused = shell_status(outcome.end) == k_not_executable_status;
    Finding refusal = finding(
        is_refused ? Code::permission_denied : Code::env_path_invalid,
        compose("cannot be tested: {} {}",
                m_installation.python.empty() ? "its runner" : m_installation.python, outcome.end.describe()),
        "");
    if (is_refused && m_installation.python.empty())
      refusal.remedies.push_back({"set TMPDIR to a directory where programs may run"});
    return {refusal};
  }
  Findings found = explain_under_probe(request, outcome);
  for (Finding& each : found) {
    if (each.code == Code::crash && said.stage != Transcript::Stage::starting)
      each.summary += compose(" ({} {})", m_installation.name(), moment);
    if (each.effect.empty()) each.effect = compose("{} fails {}", m_installation.name(), moment);
  }
  if (!found.empty()) return found;
  if (outcome.end.succeeded()) {
    return {finding(
        Code::wrong_result,
        compose("{} {}", trim(outcome.printed).empty() ? "stops without a word" : "prints garbage and stops",
                moment),
        outcome.printed)};
  }
  return {finding(said.stage == Transcript::Stage::opened ? Code::crash : Code::import_failed,
                  outcome.end.describe() + " " + moment, outcome.printed)};
}

Findings RunnerDiagnosis::gpu_errors_in_files() const {
  if (m_installation.python.empty()) return {};
  const CheckOptions options{{m_installation.name()},
                             std::async(std::launch::deferred, [&] { return m_tested.facts; })};
  Findings found = check(m_tested.machine, {*m_tested.target}, options).findings;
  std::erase_if(found, [](const Finding& each) {
    return each.severity != Severity::error || each.code == Code::requirement_conflict;
  });
  return found;
}

Findings RunnerDiagnosis::of_device(const RunRequest& request, const RunnerOutcome& outcome) const {
  const std::string_view reason = before(outcome.transcript.device_text, "\n").substr(0, k_longest_quote);
  const bool is_cuda = request.device == "cuda";
  Findings found = explain_under_probe(request, outcome);
  if (found.empty() && !is_one_of(request.device, {"cpu", "mps"})) found = gpu_errors_in_files();
  for (Finding& each : found)
    each.effect = compose("{} cannot use {}: {}", m_installation.name(), request.device, reason);
  if (!found.empty()) return found;
  if (is_cuda && m_tested.facts.gpu.driver == GpuMachine::Driver::absent)
    return {finding(Code::driver_missing, "cannot use the GPU: no NVIDIA driver is loaded", reason)};
  return {finding(Code::wrong_result, compose("cannot use {}: {}", request.device, reason), outcome.printed)};
}

Finding RunnerDiagnosis::of_operation(WrongResult fault) const {
  const std::string_view traceback =
      m_installation.python.empty() ? std::string_view(fault.raised) : after(fault.raised, "\n");
  Findings causes =
      fault.raised.empty() ? Findings() : explain(std::string(traceback), {ChildEnd::Kind::exited, 1});
  if (causes.empty()) return std::move(fault.finding);
  causes[0].effect = fault.finding.summary;
  return std::move(causes[0]);
}

}  // namespace stackmend::verify
