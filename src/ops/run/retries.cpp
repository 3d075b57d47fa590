#include "ops/run/retries.h"

#include "adjust/launch.h"
#include "base/error.h"
#include "base/format.h"
#include "base/path.h"
#include "host/file_change.h"
#include "host/standard_input.h"
#include "host/watched_command.h"
#include "knowledge/codes.h"
#include "ops/run/build_inquiries.h"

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
Strings fix_command_for(const ObservedRun& run) {
  if (!run.diagnosis.has_error() || !run.target || !run.target->python) return {};
  const LogFinding& first = run.diagnosis.findings.front();
  if (!first.is_checked || !is_fault_of_packages(first.finding)) return {};
  return {"stackmend", "fix", run.target->python->interpreter.path};
}

class RetryLoop {
 public:
  RetryLoop(const RunRequest& request, const Machine& machine, Ui& ui)
      : m_request(request),
        m_options(*request.retries),
        m_machine(machine),
        m_ui(ui),
        m_inquiries(machine, request.gpu),
        m_store(m_inquiries.store()) {}

  RetriedRun run() {
    m_stages.push_back(
        stage_of(adjust::invocation_of(m_request.command, m_machine.variables, m_machine.working_directory)));
    try {
      while (!m_last_end.succeeded() && !was_stopped(m_last_end) && !m_outcome.why_ended) try_next();
    } catch (const FileError& error) {
      m_outcome.why_ended = error.what();
    }
    Stage& last = m_stages.back();
    m_outcome.has_worked = m_last_end.succeeded();
    m_outcome.next_command = fix_command_for(last.run);
    m_outcome.standalone = standalone_command(last.launch, m_machine);
    return {m_last_end, std::move(last.run), std::move(m_outcome)};
  }

 private:
  // The first is the user's own command, and each later one has one more remedy that helped.
  struct Stage {
    adjust::Invocation invocation;
    adjust::Launch launch;
    ObservedRun run;
    std::string goal;
    size_t attempt = 0;
  };

  Machine machine_with(const adjust::Variables& variables, const std::string& directory) const {
    Machine machine = m_machine;
    machine.variables = variables;
    machine.working_directory = directory;
    return machine;
  }

  Stage stage_of(adjust::Invocation invocation) {
    Stage stage{.launch = adjust::launch_of(invocation, m_machine.files, m_store)};
    stage.invocation = std::move(invocation);
    if (!stage.launch.new_directory.empty()) make_directories(stage.launch.new_directory);
    for (const adjust::SupportFile& file : stage.launch.files) {
      make_directories(std::string(parent_path(file.path)));
      write_whole_file(file.path, file.contents, file.is_program ? 0755 : 0644);
    }
    const std::shared_ptr<void> input = m_input.start_over();
    for (const Strings& command : stage.launch.commands) {
      stage.run =
          observe_run(command, m_request, machine_with(stage.launch.variables, stage.launch.directory));
      m_was_asked_to_stop |= stage.run.was_asked_to_stop;
      if (!stage.run.end.succeeded()) break;
    }
    m_last_end = stage.run.end;
    return stage;
  }

  std::optional<adjust::Adjustment> remedy_for(const Stage& stage,
                                               const std::set<std::string>& excluded) const {
    const Machine machine = machine_with(stage.invocation.variables, stage.invocation.directory);
    std::optional<Target> target = stage.run.target;
    for (const Strings& paths : {stage.run.interpreters, likely_interpreters(stage.invocation)}) {
      for (const std::string& path : paths) {
        if (!target || !target->python) target = python_target(machine, path);
      }
    }
    const PythonEnvironment* python = target && target->python ? &*target->python : nullptr;
    return adjust::propose({stage.invocation, stage.run.diagnosis, machine, python, m_inquiries, m_store},
                           excluded);
  }

  // Sets why_ended when there is nothing more to do.
  void try_next() {
    size_t base = m_stages.size() - 1;
    const LogDiagnosis& failure = m_stages.back().run.diagnosis;
    std::optional<adjust::Adjustment> remedy = remedy_for(m_stages.back(), m_tried);
    if (!remedy && base > 0 && adjust::may_follow_from_a_remedy(failure)) {
      // Another route to the same goal ends in the same place, unless the route itself was refused.
      std::set<std::string> excluded = m_tried;
      if (!failure.has_error() || failure.findings[0].finding.code != Code::bad_option)
        excluded.insert(m_stages.back().goal);
      remedy = remedy_for(m_stages[--base], excluded);
    }
    if (!remedy) {
      m_outcome.why_ended = "no more fixes to try (environment variables, compiler flags)";
      return;
    }
    m_outcome.why_ended = obstacle_to_retry(m_stages[base]);
    if (!m_outcome.why_ended && !is_agreed(m_stages[base], *remedy)) m_outcome.why_ended = "you declined";
    if (m_outcome.why_ended) {
      m_outcome.untried = remedy->summary();
      return;
    }
    m_tried.insert(remedy->summary());
    Stage next = stage_of(remedy->result);
    next.goal = remedy->goal;
    next.attempt = m_outcome.retries.size();
    Retry& attempt =
        m_outcome.retries.emplace_back(Retry{remedy->summary(), remedy->fault.code, remedy->caution});
    if (was_stopped(next.run.end)) attempt.result = Retry::Result::stopped;
    if (was_stopped(next.run.end) ||
        (!next.run.end.succeeded() && adjust::still_shows(next.run.diagnosis, remedy->fault)))
      return;
    attempt.result = next.run.end.succeeded() ? Retry::Result::worked : Retry::Result::got_further;
    for (; m_stages.size() > base + 1; m_stages.pop_back())
      m_outcome.retries[m_stages.back().attempt].result = Retry::Result::reverted;
    m_stages.push_back(std::move(next));
  }

  std::optional<std::string> obstacle_to_retry(const Stage& stage) const {
    const Strings& command = stage.invocation.arguments;
    if (m_outcome.retries.size() == m_options.most_tries)
      return compose("the limit of {} is reached; --tries raises it",
                     count_of(m_options.most_tries, "try", "tries"));
    if (is_one_of(file_name(command[0]), {"sudo", "doas", "su"}))
      return "stackmend repeats nothing as another user; run it without " + command[0];
    if (m_was_asked_to_stop) return "a signal asked the command to stop";
    if (!m_input.can_repeat())
      return "the command's input came through a pipe and could not be kept; give it from a file";
    if (const std::optional<std::string> pipe = pipe_among_arguments(stage.invocation, m_machine.files))
      return compose("{} is a pipe, which a second run would find used up; give a file", *pipe);
    if (m_options.consent != Consent::given && !m_ui.can_ask())
      return "there is no terminal to ask on, so nothing was changed; --yes allows it";
    return std::nullopt;
  }

  bool is_agreed(const Stage& stage, const adjust::Adjustment& remedy) const {
    m_ui.show(event::RetryProposed{stage.run.diagnosis.findings.front().finding, remedy.summary(),
                                   remedy.caution, m_outcome.retries.size() + 1, m_options.most_tries,
                                   m_options.consent});
    return m_options.consent == Consent::given || m_ui.agrees_to(Proposal::retry_command);
  }

  const RunRequest& m_request;
  const RetryOptions& m_options;
  const Machine& m_machine;
  Ui& m_ui;
  const BuildInquiries m_inquiries;
  const std::string m_store;

  RepeatedInput m_input;
  bool m_was_asked_to_stop = false;
  std::vector<Stage> m_stages;
  std::set<std::string> m_tried;
  ChildEnd m_last_end;
  RetryOutcome m_outcome;
};

}  // namespace

RetriedRun run_with_retries(const RunRequest& request, const Machine& machine, Ui& ui) {
  return RetryLoop(request, machine, ui).run();
}

}  // namespace stackmend
