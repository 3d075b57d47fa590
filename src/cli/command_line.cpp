#include "cli/command_line.h"

#include <CLI/CLI.hpp>

#include "base/encoding.h"
#include "base/error.h"
#include "base/format.h"
#include "base/spelling.h"
#include "cli/command.h"
#include "host/this_process.h"
#include "report/json_report.h"

namespace stackmend {
namespace {

constexpr int k_input_error_status = 2;

std::vector<Command> all_commands() {
  std::vector<Command> commands = {
      check_command(), explain_command(), run_command(),      plan_command(), fix_command(),
      undo_command(),  verify_command(),  snapshot_command(), diff_command(), codes_command(),
  };
  for (Command& command : commands) {
    command.options.push_back(
        {"--json", "", "Print one JSON document, and nothing else, on standard output"});
    command.options.push_back({"-v,--verbose", "", "Show every finding in full"});
  }
  return commands;
}

std::string key_of(const Option& option) { return std::string(split(option.names, ',').back()); }

void declare(CLI::App& app, const Command& command) {
  CLI::App* parser = app.add_subcommand(command.name, command.summary);
  parser->footer("Examples:\n" + command.examples);
  parser->add_option(command.operand_name, command.operand_help)
      ->expected(0, -1)
      ->allow_extra_args()
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  for (const Option& option : command.options) {
    if (option.value_name.empty()) {
      parser->add_flag(option.names, option.help);
    } else {
      parser->add_option(option.names, option.help)
          ->option_text(option.value_name)
          ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    }
  }
}

// Takes the options that CLI11 parsed. Words after `--` are operands whatever they look like.
Arguments collect(const CLI::App& parser, const Command& command, const Strings& literal_operands) {
  Arguments arguments{.operands = parser.get_option(command.operand_name)->results()};
  arguments.operands.insert(arguments.operands.end(), literal_operands.begin(), literal_operands.end());
  for (const Option& option : command.options) {
    const CLI::Option* parsed = parser.get_option(key_of(option));
    if (parsed->count() > 0) arguments.options[key_of(option)] = parsed->results();
  }
  return arguments;
}

std::string usage_message(const CLI::ParseError& error, const Command& command, const Strings& words) {
  Strings known;
  for (const Option& option : command.options) known.push_back(key_of(option));
  for (const std::string& word : words) {
    const std::string name(before(word, "="));
    const Strings near = near_names(name, known, 1);
    if (name.starts_with("--") && !includes(known, name) && !near.empty()) {
      return compose("{} is no option of `{}`; did you mean {}?", name, command.name, near.front());
    }
  }
  return compose("{}; see `stackmend {} --help`", error.what(), command.name);
}

// Finds the command and moves its name to the front. Without one, the words are for `check`.
const Command& choose_command(const std::vector<Command>& commands, Strings& words) {
  const auto first = std::find_if(words.begin(), words.end(), [](const std::string& word) {
    return !is_one_of(word, {"--json", "-v", "--verbose"});
  });
  for (const Command& command : commands) {
    if (first == words.end() || *first != command.name) continue;
    std::rotate(words.begin(), first, first + 1);
    return command;
  }
  const bool about_stackmend = first != words.end() && is_one_of(*first, {"-h", "--help", "-V", "--version"});
  if (!about_stackmend) words.insert(words.begin(), commands.front().name);
  return commands.front();
}

// A misspelt command reaches `check` as a target.
std::string command_hint(const std::vector<Command>& commands, const std::string& first_word) {
  Strings names;
  for (const Command& command : commands) names.push_back(command.name);
  const Strings near = includes(names, first_word) ? Strings() : near_names(first_word, names, 1);
  return near.empty() ? "" : compose("\nOr did you mean `stackmend {}`?", near.front());
}

int report_input_error(const Command& command, const Strings& words, const std::string& message) {
  if (includes(words, "--json")) write_to(Stream::output, render_json_error(command.name, message));
  std::string text = "stackmend: ";
  for (const std::string_view line : split_lines(message)) text += printable(line) + "\n";
  write_to(Stream::error, text);
  return k_input_error_status;
}

}  // namespace

int run_command_line(Strings words) {
  const auto separator = std::find(words.begin(), words.end(), "--");
  const Strings literal_operands(separator == words.end() ? separator : separator + 1, words.end());
  words.erase(separator, words.end());

  const std::vector<Command> commands = all_commands();
  const std::string first_word = words.empty() ? "" : words.front();
  const Command& command = choose_command(commands, words);
  CLI::App app("Finds out why a machine-learning stack does not install, load or use the GPU.", "stackmend");
  app.set_version_flag("-V,--version", "stackmend " STACKMEND_VERSION);
  app.require_subcommand(0, 1);
  app.footer("Examples:\n" + commands.front().examples +
             "\n\nExit status: 0 no error found, 1 an error found, 2 wrong usage or unreadable input.");
  for (const Command& each : commands) declare(app, each);
  try {
    app.parse(Strings(words.rbegin(), words.rend()));
    return command.run(collect(*app.get_subcommand(command.name), command, literal_operands));
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    return report_input_error(command, words, usage_message(error, command, words));
  } catch (const InputError& error) {
    return report_input_error(command, words, error.what() + command_hint(commands, first_word));
  } catch (const std::exception& error) {
    return report_input_error(command, words, compose("internal error: {}", error.what()));
  }
}

}  // namespace stackmend
