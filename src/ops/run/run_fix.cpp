#include "ops/run/run_fix.h"

#include "base/error.h"
#include "base/format.h"
#include "base/path.h"
#include "host/file_change.h"
#include "host/standard_input.h"
#include "host/stop_request.h"
#include "host/watched_command.h"
#include "knowledge/codes.h"
#include "ops/output.h"
#include "ops/run/build_inquiries.h"

namespace stackmend {
namespace {

constexpr long long k_usual_tries = 10;

size_t most_tries(const Arguments& arguments) {
  const long long tries =
      arguments.has("--tries") ? parse_number(arguments.value("--tries")).value_or(0) : k_usual_tries;
  if (tries <= 0)
    throw InputError(compose("--tries takes a number above 0, not `{}`", arguments.value("--tries")));
  return static_cast<size_t>(tries);
}

// A named pipe or a shell's `<(...)`. A second run would read nothing, and might pass for that reason alone.
std::optional<std::string> pipe_among_arguments(const adjust::Invocation& invocation, const FileView& files) {
  for (const std::string& word : invocation.arguments) {
    const std::string path = join_path(invocation.folder, contains(word, "=") ? after(word, "=") : word);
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
                                    invocation.folder + "/.venv"}) {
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

class FixSession {
 public:
  FixSession(const Arguments& arguments, const Machine& machine)
      : m_arguments(arguments),
        m_machine(machine),
        m_inquiries(machine, arguments),
        m_store(m_inquiries.store()),
        m_most_tries(most_tries(arguments)) {}

  FixOutcome run(const Strings& command) {
    m_stages.push_back(
        stage_of(adjust::invocation_of(command, m_machine.variables, m_machine.working_folder)));
    try {
      while (!m_outcome.last_end.succeeded() && !was_stopped(m_outcome.last_end) && try_next()) {
      }
    } catch (const FileError& error) {
      m_outcome.why_ended = error.what();
    }
    Stage& last = m_stages.back();
    if (last.run.diagnosis.has_error() && last.run.target && last.run.target->python &&
        last.run.diagnosis.findings[0].is_checked &&
        is_fault_of_packages(last.run.diagnosis.findings[0].finding))
      m_outcome.next_command = {"stackmend", "fix", last.run.target->python->interpreter.path};
    m_outcome.furthest = std::move(last.run);
    m_outcome.launch = std::move(last.launch);
    return std::move(m_outcome);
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

  Machine machine_with(const adjust::Variables& variables, const std::string& folder) const {
    Machine machine = m_machine;
    machine.variables = variables;
    machine.working_folder = folder;
    return machine;
  }

  Stage stage_of(adjust::Invocation invocation) {
    Stage stage{.launch = adjust::launch_of(invocation, m_machine.files, m_store)};
    stage.invocation = std::move(invocation);
    if (!stage.launch.new_folder.empty()) make_folders(stage.launch.new_folder);
    for (const adjust::SupportFile& file : stage.launch.files) {
      make_folders(std::string(parent_path(file.path)));
      write_whole_file(file.path, file.contents, file.is_program ? 0755 : 0644);
    }
    const std::shared_ptr<void> input = m_input.start_over();
    for (const Strings& command : stage.launch.commands) {
      stage.run =
          observe_run(command, m_arguments, machine_with(stage.launch.variables, stage.launch.folder));
      m_was_asked_to_stop |= stage.run.was_asked_to_stop;
      if (!stage.run.end.succeeded()) break;
    }
    m_outcome.last_end = stage.run.end;
    return stage;
  }

  std::optional<adjust::Adjustment> remedy_for(const Stage& stage,
                                               const std::set<std::string>& excluded) const {
    const Machine machine = machine_with(stage.invocation.variables, stage.invocation.folder);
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

  // False when there is nothing more to do.
  bool try_next() {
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
    m_outcome.why_ended =
        remedy ? obstacle(m_stages[base], *remedy) : "no remedy in the command's surroundings is left";
    if (!m_outcome.why_ended.empty()) {
      if (remedy) m_outcome.untried = remedy->summary();
      return false;
    }
    m_tried.insert(remedy->summary());
    Stage next = stage_of(remedy->result);
    next.goal = remedy->goal;
    next.attempt = m_outcome.attempts.size();
    FixAttempt& attempt =
        m_outcome.attempts.emplace_back(FixAttempt{remedy->summary(), remedy->fault.code, remedy->caution});
    if (was_stopped(next.run.end)) attempt.result = FixAttempt::Result::stopped;
    if (was_stopped(next.run.end) ||
        (!next.run.end.succeeded() && adjust::still_shows(next.run.diagnosis, remedy->fault)))
      return true;
    attempt.result = next.run.end.succeeded() ? FixAttempt::Result::worked : FixAttempt::Result::got_further;
    for (; m_stages.size() > base + 1; m_stages.pop_back())
      m_outcome.attempts[m_stages.back().attempt].result = FixAttempt::Result::taken_back;
    m_stages.push_back(std::move(next));
    return true;
  }

  // Why the remedy is not tried. Announces it, and asks, if nothing else is in the way.
  std::string obstacle(const Stage& stage, const adjust::Adjustment& remedy) const {
    const Strings& command = stage.invocation.arguments;
    const bool is_unattended = m_arguments.has("--yes");
    if (m_outcome.attempts.size() == m_most_tries)
      return compose("the limit of {} is reached; --tries raises it", count_of(m_most_tries, "try", "tries"));
    if (is_one_of(file_name(command[0]), {"sudo", "doas", "su"}))
      return "stackmend repeats nothing as another user; run it without " + command[0];
    if (m_was_asked_to_stop) return "a signal asked the command to stop";
    if (!m_input.can_repeat())
      return "the command's input came through a pipe and could not be kept; give it from a file";
    if (const std::optional<std::string> pipe = pipe_among_arguments(stage.invocation, m_machine.files))
      return compose("{} is a pipe, which a second run would find used up; give a file", *pipe);
    if (!is_unattended && !m_input.is_terminal())
      return "there is no terminal to ask on, so nothing was changed; --yes allows it";
    Page page = page_for(Stream::error);
    const Finding& fault = stage.run.diagnosis.findings.front().finding;
    page.end_line()
        .write("stackmend: ", Ink::strong)
        .write(compose("error[{}]", name_of(fault.code)), Ink::red)
        .write(": ");
    page.wrap_at(2, fault.summary);
    page.write(compose("try {} of at most {}: ", m_outcome.attempts.size() + 1, m_most_tries), Ink::green);
    page.wrap_at(2, remedy.summary());
    if (!remedy.caution.empty()) page.write("caution: ", Ink::yellow).wrap_at(2, remedy.caution);
    write_to(Stream::error, page.text() + (is_unattended ? "\n" : "Run the command again like that? [y/N] "));
    const bool agrees = is_unattended || user_agrees();
    return agrees ? "" : "you declined";
  }

  const Arguments& m_arguments;
  const Machine& m_machine;
  const BuildInquiries m_inquiries;
  const std::string m_store;
  const size_t m_most_tries;
  RepeatedInput m_input;
  bool m_was_asked_to_stop = false;
  std::vector<Stage> m_stages;
  std::set<std::string> m_tried;
  FixOutcome m_outcome;
};

}  // namespace

FixOutcome run_with_remedies(const Strings& command, const Arguments& arguments, const Machine& machine) {
  return FixSession(arguments, machine).run(command);
}

}  // namespace stackmend
