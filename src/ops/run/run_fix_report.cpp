#include "ops/run/run_fix_report.h"

#include <nlohmann/json.hpp>

#include "base/format.h"
#include "report/shell.h"

namespace stackmend {
namespace {

std::string_view attempt_word(FixAttempt::Result result) {
  constexpr std::array k_words = {"worked", "helped", "taken back", "stopped"};
  return k_words.at(static_cast<size_t>(result));
}

bool has_kept_a_remedy(const FixOutcome& outcome) {
  return std::any_of(outcome.attempts.begin(), outcome.attempts.end(),
                     [](const FixAttempt& each) { return each.result <= FixAttempt::Result::got_further; });
}

// Nothing stands for a variable that is unset.
std::map<std::string, std::optional<std::string>> changed_variables(const adjust::Launch& launch,
                                                                    const Machine& machine) {
  std::map<std::string, std::optional<std::string>> changes;
  for (const auto& [name, value] : machine.variables) {
    if (!launch.variables.contains(name)) changes[name] = std::nullopt;
  }
  for (const auto& [name, value] : launch.variables) {
    if (!machine.variables.contains(name) || machine.variable(name) != value) changes[name] = value;
  }
  return changes;
}

// What a list held before is written as "$NAME", which keeps the line short and true in a later shell.
std::string shell_assignment(const std::string& name, const std::string& value, const std::string& old) {
  const size_t at =
      old.empty() || !name.ends_with("PATH") ? std::string::npos : (":" + value + ":").find(":" + old + ":");
  if (at == std::string::npos) return name + "=" + shell_line({value});
  const auto part = [](const std::string& text) { return text.empty() ? "" : shell_line({text}); };
  return compose("{0}={1}\"${0}\"{2}", name, part(value.substr(0, at)), part(value.substr(at + old.size())));
}

// These shells cannot set a variable for one command alone.
std::string line_of_statements(const adjust::Launch& launch, const Machine& machine, Shell shell) {
  Strings steps;
  const auto add = [&](const Action& action) { steps.push_back(action_line(action, shell, machine.os)); };
  if (launch.folder != machine.working_folder) add(ManualCommand{{"pushd", launch.folder}});
  for (const auto& [name, value] : changed_variables(launch, machine)) add(SetVariable{name, value});
  for (const Strings& command : launch.commands) add(ManualCommand{command});
  return join(steps, shell == Shell::cmd ? "& " : "; ");
}

std::string standalone_line(const adjust::Launch& launch, const Machine& machine) {
  const Shell shell = choose_shell(machine.os, machine.variables);
  if (shell != Shell::bash && shell != Shell::zsh) return line_of_statements(launch, machine, shell);
  Strings steps;
  Strings prefix;
  if (launch.folder != machine.working_folder) steps.push_back(shell_line({"cd", launch.folder}));
  for (const auto& [name, value] : changed_variables(launch, machine)) {
    if (!value) steps.push_back(shell_line({"unset", name}));
    if (value) prefix.push_back(shell_assignment(name, *value, machine.variable(name)));
  }
  const bool changes_the_shell = !steps.empty();
  prefix.emplace_back();
  for (const Strings& command : launch.commands) steps.push_back(join(prefix, " ") + shell_line(command));
  return changes_the_shell ? "(" + join(steps, " && ") + ")" : join(steps, " && ");
}

}  // namespace

void render_fix_outcome(const FixOutcome& outcome, const Machine& machine, Page& page) {
  const bool has_worked = outcome.last_end.succeeded();
  if (!outcome.attempts.empty() || !has_worked) page.end_line();
  for (const FixAttempt& attempt : outcome.attempts) {
    const bool is_kept = attempt.result <= FixAttempt::Result::got_further;
    page.write(compose("{}: ", attempt_word(attempt.result)), is_kept ? Ink::green : Ink::faint)
        .wrap_at(2, attempt.remedy);
    if (is_kept && !attempt.caution.empty()) page.write("caution: ", Ink::yellow).wrap_at(2, attempt.caution);
  }
  if (!outcome.untried.empty()) page.write("not tried: ", Ink::yellow).wrap_at(2, outcome.untried);
  if (!outcome.why_ended.empty()) page.write("not fixed: ", Ink::red).wrap_at(2, outcome.why_ended);
  // Neither command is wrapped: the line must survive being pasted.
  if (!outcome.next_command.empty()) {
    page.wrap("The fault lies in the environment's packages, which this repairs:");
    page.write("  ")
        .write(action_line(ManualCommand{outcome.next_command}, choose_shell(machine.os, machine.variables),
                           machine.os),
               Ink::strong)
        .end_line();
  }
  if (!has_kept_a_remedy(outcome)) return;
  page.wrap(has_worked ? "This command works without stackmend:"
                       : "This command gets as far without stackmend:");
  page.write("  ").write(standalone_line(outcome.launch, machine), Ink::strong).end_line();
}

nlohmann::ordered_json fix_outcome_json(const FixOutcome& outcome, const Machine& machine) {
  using Json = nlohmann::ordered_json;
  Json json = {{"fixed", outcome.last_end.succeeded() && !outcome.attempts.empty()},
               {"attempts", Json::array()}};
  for (const FixAttempt& attempt : outcome.attempts) {
    Json& row = json["attempts"].emplace_back(Json{{"code", name_of(attempt.fault)},
                                                   {"remedy", attempt.remedy},
                                                   {"result", attempt_word(attempt.result)}});
    if (!attempt.caution.empty()) row["caution"] = attempt.caution;
  }
  if (!outcome.untried.empty()) json["untried"] = outcome.untried;
  if (!outcome.why_ended.empty()) json["why"] = outcome.why_ended;
  if (!outcome.next_command.empty()) json["next"] = outcome.next_command;
  json["shell"] = standalone_line(outcome.launch, machine);
  json["commands"] = outcome.launch.commands;
  json["folder"] = outcome.launch.folder;
  json["variables"] = Json::object();
  for (const auto& [name, value] : changed_variables(outcome.launch, machine))
    json["variables"][name] = value ? Json(*value) : Json();
  json["files"] = Json::array();
  for (const adjust::SupportFile& file : outcome.launch.files) json["files"].push_back(file.path);
  return json;
}

}  // namespace stackmend
