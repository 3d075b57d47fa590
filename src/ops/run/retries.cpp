#include "ops/run/retries.h"

#include <utility>

#include "base/error.h"
#include "base/format.h"
#include "base/path.h"
#include "host/file_change.h"
#include "host/stop_request.h"
#include "host/watched_command.h"
#include "knowledge/codes.h"

namespace stackmend {
namespace {

// A named pipe or a shell's `<(...)`. A second run would read nothing, and might pass for that reason alone.
std::optional<std::string> pipe_among_arguments(const adjust::Invocation& invocation, const FileView& files) {
  for (const std::string& word : invocation.arguments) {
    const std::string path = join_path(invocation.directory, contains(word, "=") ? after(word, "=") : word);
    const bool is_descriptor = path.starts_with("/dev/fd/") || path.starts_with("/proc/self/fd/");
    const bool is_device_or_stream =
        is_descriptor ? is_one_of(file_name(path), {"0", "1", "2"}) : path.starts_with("/dev/");
    if (!is_device_or_stream && files.status(path).kind == FileKind::special) return path;
  }
  return std::nullopt;
}

// The one that an installer such as uv builds for, where no Python that ran is left to ask.
Strings likely_interpreters(const adjust::Invocation& invocation) {
  Strings paths;
  const Strings& words = invocation.arguments;
  for (size_t i = 1; i < words.size(); ++i) {
    if (is_one_of(words[i - 1], {"--python", "-p"})) paths.push_back(words[i]);
  }
  for (const std::string& prefix : {invocation.variable("VIRTUAL_ENV"), invocation.variable("CONDA_PREFIX"),
                                    invocation.directory + "/.venv"}) {
    if (!prefix.empty()) paths.push_back(prefix + "/bin/python");
  }
  return paths;
}

bool is_fault_of_packages(const Finding& finding) {
  return std::any_of(finding.remedies.begin(), finding.remedies.end(),
                     [](const Remedy& remedy) {
                       return std::any_of(remedy.actions.begin(), remedy.actions.end(),
                                          [](const Action& action) {
                                            return std::holds_alternative<InstallPackages>(action) ||
                                                   std::holds_alternative<RemovePackages>(action);
                                          });
                     }) ||
         has_trait(finding.code, Trait::needs_package_change);
}

StandaloneCommand standalone_command(const adjust::Launch& launch, const Machine& machine) {
  StandaloneCommand standalone{launch.commands, launch.directory,
                               launch.directory != machine.working_directory};
  for (const auto& [name, value] : machine.variables) {
    if (!launch.variables.contains(name)) standalone.variables[name] = {value, std::nullopt};
  }
  for (const auto& [name, value] : launch.variables) {
    if (!machine.variables.contains(name) || machine.variable(name) != value)
      standalone.variables[name] = {machine.variable(name), value};
  }
  for (const adjust::SupportFile& file : launch.files) standalone.support_files.push_back(file.path);
  return standalone;
}

// Empty unless the fault lies in the environment's packages.
Strings fix_command_for(const ObservedRun& run, const Strings& command) {
  if (!run.target || !run.target->python) return {};
  const bool is_in_files = run.diagnosis.has_error() && run.diagnosis.findings.front().is_checked &&
                           is_fault_of_packages(run.diagnosis.findings.front().finding);
  if (!is_in_files && !run.may_be_fault_of_packages()) return {};
  Strings words = {"stackmend", "fix", run.target->python->interpreter.path, "--"};
  words.insert(words.end(), command.begin(), command.end());
  return words;
}

}  // namespace

struct RetryLoop::Fix {
  std::string summary;
  Finding fault;
  adjust::Invocation invocation;
  size_t packages = 0;
  bool is_guess = false;
  std::optional<adjust::Adjustment> adjustment;  // nothing for a change of packages
};

RetryLoop::RetryLoop(const RunRequest& request, const Machine& machine, Ui& ui, PackageSteps* packages)
    : m_request(request),
      m_options(*request.retries),
      m_machine(machine),
      m_ui(ui),
      m_packages(packages),
      m_inquiries(machine, request.gpu),
      m_store(m_inquiries.store()) {}

RetryLoop::End RetryLoop::run() {
  m_stages.push_back(stage_of(
      adjust::invocation_of(m_request.command, m_machine.variables, m_machine.working_directory), 0));
  std::optional<End> end = end_of(m_stages.back().run);
  try {
    while (!end) end = try_next();
  } catch (const FileError& error) {
    m_outcome.why_ended = error.what();
    end = End::hindered;
  }
  m_outcome.has_worked = end == End::passed;
  return *end;
}

RetryOutcome RetryLoop::outcome() const {
  RetryOutcome outcome = m_outcome;
  if (m_packages == nullptr) outcome.next_command = fix_command_for(m_stages.back().run, m_request.command);
  outcome.standalone = standalone_command(m_stages.back().launch, m_machine);
  return outcome;
}

void RetryLoop::take_back_last_stage() {
  m_outcome.retries[m_stages.back().attempt].result = Retry::Result::reverted;
  m_stages.pop_back();
}

ObservedRun RetryLoop::run_again() {
  return stage_of(m_stages.back().invocation, m_stages.back().packages).run;
}

Machine RetryLoop::machine_with(const adjust::Variables& variables, const std::string& directory) const {
  Machine machine = m_machine;
  machine.variables = variables;
  machine.working_directory = directory;
  return machine;
}

RetryLoop::Stage RetryLoop::stage_of(adjust::Invocation invocation, size_t packages) {
  Stage stage{.packages = packages, .launch = adjust::launch_of(invocation, m_machine.files, m_store)};
  stage.invocation = std::move(invocation);
  if (!stage.launch.new_directory.empty()) make_directories(stage.launch.new_directory);
  for (const adjust::SupportFile& file : stage.launch.files) {
    make_directories(std::string(parent_path(file.path)));
    write_whole_file(file.path, file.contents, file.is_program ? 0755 : 0644);
  }
  ++m_runs;
  if (m_packages != nullptr) m_ui.show(event::Activity{compose("run {} of the command", m_runs)});
  const std::shared_ptr<void> input = m_input.start_over();
  for (const Strings& command : stage.launch.commands) {
    stage.run = observe_run(command, m_request, machine_with(stage.launch.variables, stage.launch.directory));
    m_was_asked_to_stop |= stage.run.was_asked_to_stop;
    if (!stage.run.end.succeeded()) break;
  }
  m_last_end = stage.run.end;
  return stage;
}

std::optional<RetryLoop::Fix> RetryLoop::fix_for(const Stage& stage, const std::set<std::string>& excluded) {
  if (auto step = m_packages != nullptr ? m_packages->propose(stage.packages, stage.run) : std::nullopt) {
    Fix fix{step->summary, step->fault, stage.invocation, step->state, step->is_guess};
    for (const SetVariable& change : step->variables) {
      fix.invocation.variables.erase(change.name);
      if (change.value) fix.invocation.variables[change.name] = *change.value;
    }
    return fix;
  }
  const Machine machine = machine_with(stage.invocation.variables, stage.invocation.directory);
  std::optional<Target> target = stage.run.target;
  for (const Strings& paths : {stage.run.interpreters, likely_interpreters(stage.invocation)}) {
    for (const std::string& path : paths) {
      if (!target || !target->python) target = python_target(machine, path);
    }
  }
  const PythonEnvironment* python = target && target->python ? &*target->python : nullptr;
  const std::optional<adjust::Adjustment> adjustment = adjust::propose(
      {stage.invocation, stage.run.diagnosis, machine, python, m_inquiries, m_store}, excluded);
  if (!adjustment) return std::nullopt;
  return Fix{.summary = adjustment->summary(),
             .fault = stage.run.diagnosis.findings.front().finding,
             .invocation = adjustment->result,
             .packages = stage.packages,
             .adjustment = adjustment};
}

// `base` becomes the stage that it builds on: an earlier one, where a later fix may have been a wrong turn.
std::optional<RetryLoop::Fix> RetryLoop::next_fix(size_t& base) {
  std::optional<Fix> fix = fix_for(m_stages[base], m_tried);
  while (!fix && base > 0) {
    const Stage& stage = m_stages[base];
    const LogDiagnosis& failure = stage.run.diagnosis;
    const bool may_be_wrong_turn =
        stage.goal.empty() ? m_packages->may_be_at_fault(stage.packages)
                           : base + 1 == m_stages.size() && adjust::may_follow_from_a_remedy(failure);
    if (!may_be_wrong_turn) break;
    // Another route to the same goal ends in the same place, unless the route itself was refused.
    std::set<std::string> excluded = m_tried;
    if (!failure.has_error() || failure.findings[0].finding.code != Code::bad_option)
      excluded.insert(stage.goal);
    fix = fix_for(m_stages[--base], excluded);
  }
  return fix;
}

std::optional<RetryLoop::End> RetryLoop::end_of(const ObservedRun& run) const {
  if (was_stopped(run.end)) return End::stopped;
  if (run.has_passed) return End::passed;
  const bool is_undecided = run.end.kind == ChildEnd::Kind::timed_out && !run.may_be_fault_of_packages();
  return is_undecided ? std::optional(End::out_of_time) : std::nullopt;
}

std::optional<RetryLoop::End> RetryLoop::try_next() {
  const auto is_told_to_stop = [&] {
    return m_packages != nullptr && (m_was_asked_to_stop || StopRequests::has_come());
  };
  if (is_told_to_stop()) return End::stopped;
  size_t base = m_stages.size() - 1;
  const std::optional<Fix> fix = next_fix(base);
  if (is_told_to_stop()) return End::stopped;
  if (!fix) {
    m_outcome.why_ended = "no more fixes to try (environment variables, compiler flags)";
    return End::no_more_fixes;
  }
  m_outcome.why_ended = obstacle_to_retry();
  // A guess that is followed by a pass proves nothing about a command that only fails at times.
  if (!m_outcome.why_ended && fix->is_guess && !std::exchange(m_has_repeated_a_failure, true)) {
    m_ui.show(event::Activity{"nothing names the fault, so first to see whether it comes every time"});
    const std::optional<End> end = end_of(stage_of(m_stages[base].invocation, m_stages[base].packages).run);
    if (end) return end == End::passed ? End::unsteady : end;
    m_outcome.why_ended = obstacle_to_retry();
  }
  if (!m_outcome.why_ended && !is_agreed(*fix)) m_outcome.why_ended = "you declined";
  if (!m_outcome.why_ended) return try_fix(base, *fix);
  m_outcome.untried = fix->summary;
  return End::hindered;
}

std::optional<RetryLoop::End> RetryLoop::try_fix(size_t base, const Fix& fix) {
  if (fix.adjustment) m_tried.insert(fix.summary);
  const size_t number = m_outcome.retries.size();
  Retry& attempt = m_outcome.retries.emplace_back(Retry{fix.summary, fix.fault.code});
  if (fix.adjustment) attempt = {fix.summary, fix.adjustment->fault.code, fix.adjustment->caution};
  attempt.changes_packages = !fix.adjustment;
  if (const auto obstacle = m_packages != nullptr ? m_packages->enter(fix.packages) : std::nullopt) {
    attempt.ending = "it could not be installed: " + *obstacle;
    m_ui.show(event::Activity{attempt.ending});
    return std::nullopt;
  }
  Stage next = stage_of(fix.invocation, fix.packages);
  next.goal = fix.adjustment ? fix.adjustment->goal : "";
  next.attempt = number;
  const std::optional<End> end = end_of(next.run);
  if (end == End::stopped) {
    attempt.result = Retry::Result::stopped;
    return end;
  }
  if (end != End::passed) attempt.ending = next.run.describe_failure();
  const bool is_further = fix.adjustment ? !adjust::still_shows(next.run.diagnosis, fix.adjustment->fault)
                                         : m_packages->gets_further(fix.packages, next.run);
  if (!end && !is_further) return std::nullopt;
  attempt.result = end == End::passed ? Retry::Result::worked : Retry::Result::got_further;
  while (m_stages.size() > base + 1) take_back_last_stage();
  m_stages.push_back(std::move(next));
  return end;
}

std::optional<std::string> RetryLoop::obstacle_to_run() const {
  const adjust::Invocation& invocation = m_stages.back().invocation;
  const std::string& program = invocation.arguments[0];
  if (is_one_of(file_name(program), {"sudo", "doas", "su"}))
    return "stackmend repeats nothing as another user; run it without " + program;
  if (m_was_asked_to_stop) return "a signal asked the command to stop";
  if (!m_input.can_repeat())
    return "the command's input came through a pipe and could not be kept; give it from a file";
  if (const std::optional<std::string> pipe = pipe_among_arguments(invocation, m_machine.files))
    return compose("{} is a pipe, which a second run would find used up; give a file", *pipe);
  return std::nullopt;
}

std::optional<std::string> RetryLoop::obstacle_to_retry() const {
  if (m_outcome.retries.size() == m_options.most_tries)
    return compose("the limit of {} is reached; --tries raises it",
                   count_of(m_options.most_tries, "try", "tries"));
  if (std::optional<std::string> obstacle = obstacle_to_run()) return obstacle;
  if (m_options.consent == Consent::dry_run) return "this was a dry run";
  if (m_options.consent != Consent::given && !m_ui.can_ask())
    return "there is no terminal to ask on, so nothing was changed; --yes allows it";
  return std::nullopt;
}

bool RetryLoop::is_agreed(const Fix& fix) const {
  m_ui.show(event::RetryProposed{fix.fault, fix.summary, fix.adjustment ? fix.adjustment->caution : "",
                                 m_outcome.retries.size() + 1, m_options.most_tries, m_options.consent});
  return m_options.consent == Consent::given || m_ui.agrees_to(Proposal::retry_command);
}

}  // namespace stackmend
