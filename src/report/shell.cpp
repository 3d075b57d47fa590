#include "report/shell.h"

#include "base/drive_path.h"
#include "base/encoding.h"
#include "base/path.h"
#include "base/shell_quote.h"

namespace stackmend {
namespace {

bool is_plain_word(std::string_view word, std::string_view punctuation) {
  return !word.empty() && std::all_of(word.begin(), word.end(), [&](char c) {
    return is_word_character(c) || contains(punctuation, {&c, 1});
  });
}

std::string posix_word(const std::string& word) {
  // zsh expands `=name` to the path of that command.
  if (is_plain_word(word, "@%+=:,./-") && !word.starts_with('=')) return word;
  if (printable(word) == word) return in_single_quotes(word);
  // Bytes that cannot be shown must still arrive when the line is pasted.
  const std::string escaped = replace_all(replace_all(word, "\\", "\\\\"), "'", "\\'");
  return "$'" + printable(replace_all(escaped, "\t", "\\t")) + "'";
}

std::string fish_word(const std::string& word) {
  if (is_plain_word(word, "@+=:,./-")) return word;
  if (printable(word) == word) return "'" + replace_all(replace_all(word, "\\", "\\\\"), "'", "\\'") + "'";
  // Its escapes work only outside quotes.
  std::string escaped;
  for (const char c : word) {
    const auto byte = static_cast<unsigned char>(c);
    constexpr std::string_view k_digits = "0123456789abcdef";
    escaped += is_word_character(c) ? std::string(1, c)
                                    : std::string("\\X") + k_digits[byte >> 4] + k_digits[byte & 15];
  }
  return escaped;
}

// cmd expands %NAME% within quotes too. With quotes in it, the name is no variable's and stays.
std::string without_cmd_variables(const std::string& quoted) { return replace_all(quoted, "%", "\"%\""); }

// cmd reads the line first, and then the program's C runtime, for which backslashes before a quote are
// doubled.
std::string cmd_word(const std::string& word) {
  if (is_plain_word(word, "@+:./-\\")) return word;
  std::string quoted = "\"";
  size_t backslashes = 0;
  for (const char c : word) {
    if (c == '"' || c == '%') quoted.append(backslashes, '\\');
    quoted.append(c == '"' ? 2 : 1, c);
    backslashes = c == '\\' ? backslashes + 1 : 0;
  }
  return without_cmd_variables(quoted.append(backslashes, '\\') + '"');
}

std::string powershell_string(const std::string& word) {
  std::string escaped = word;
  // Typographic quotes end a string too.
  for (const std::string quote : {"'", "\u2018", "\u2019", "\u201A", "\u201B"})
    escaped = replace_all(escaped, quote, quote + quote);
  return "'" + escaped + "'";
}

std::string powershell_word(const std::string& word) {
  // It splits `-name.more` in two, and drops a bare `--`.
  const bool is_risky =
      word == "--" || (word.starts_with('-') && word.find_first_of(".:") != std::string::npos);
  return is_plain_word(word, "+=:./-\\") && !is_risky ? word : powershell_string(word);
}

std::string shell_word(const std::string& word, Shell shell) {
  return shell == Shell::fish         ? fish_word(word)
         : shell == Shell::cmd        ? cmd_word(word)
         : shell == Shell::powershell ? powershell_word(word)
                                      : posix_word(word);
}

std::string variable_line(const SetVariable& change, Shell shell) {
  const auto& [name, value] = change;
  if (shell == Shell::cmd) {
    // Without quotes, for `set` would keep those that stand around a percent sign.
    std::string line = "set ";
    const std::string setting = name + "=" + value.value_or("");
    if (setting.find_first_of("%\"") == std::string::npos) return line + '"' + setting + '"';
    for (const char c : setting) line.append(contains("%\"&|<>^()", {&c, 1}) ? "^" : "").push_back(c);
    return line;
  }
  if (shell == Shell::powershell)
    return "$env:" + name + " = " + (value ? powershell_string(*value) : "$null");
  if (shell == Shell::fish)
    return shell_line(value ? Strings{"set", "-gx", name, *value} : Strings{"set", "-e", name}, shell);
  return shell_line(command_for(change), shell);
}

std::optional<Shell> shell_named(std::string_view path) {
  const std::string name(before(file_name(replace_all(lower(path), "\\", "/")), ".exe"));
  if (is_one_of(name, {"bash", "sh"})) return Shell::bash;
  if (name == "zsh") return Shell::zsh;
  if (name == "fish") return Shell::fish;
  if (name == "cmd") return Shell::cmd;
  return is_one_of(name, {"powershell", "pwsh"}) ? std::optional(Shell::powershell) : std::nullopt;
}

}  // namespace

Shell choose_shell(Os os, const std::map<std::string, std::string>& variables) {
  const auto value = [&](const char* name) { return variables.contains(name) ? variables.at(name) : ""; };
  if (const std::optional<Shell> chosen = shell_named(value("STACKMEND_SHELL"))) return *chosen;
  const std::optional<Shell> named = shell_named(value("SHELL"));
  // Git Bash and MSYS2 set MSYSTEM; any other Unix shell is that of a Unix host. cmd sets PROMPT, and
  // PowerShell does not.
  if (os == Os::windows && value("MSYSTEM").empty() && named != Shell::cmd && named != Shell::powershell)
    return contains(lower(value("PROMPT")), "$p") ? Shell::cmd : Shell::powershell;
  return named.value_or(os == Os::macos ? Shell::zsh : Shell::bash);
}

std::string shell_line(const Strings& arguments, Shell shell) {
  Strings words;
  for (const std::string& argument : arguments) words.push_back(shell_word(argument, shell));
  // PowerShell would take a quoted first word for a string to print.
  const bool needs_call = shell == Shell::powershell && !words.empty() && words.front().starts_with('\'');
  return (needs_call ? "& " : "") + join(words, " ");
}

std::string action_line(const Action& action, Shell shell, Os os) {
  if (const auto* change = std::get_if<SetVariable>(&action)) return variable_line(*change, shell);
  Strings arguments = command_for(action);
  for (std::string& argument : arguments) {
    if (paths_have_drives()) argument = with_plain_drives(argument);
    const bool is_path =
        (argument.starts_with('/') && argument.find('/', 1) != std::string::npos) || argument.find(":/") == 1;
    if (os == Os::windows && is_path && (shell == Shell::cmd || shell == Shell::powershell))
      argument = replace_all(argument, "/", "\\");
  }
  return shell_line(arguments, shell);
}

}  // namespace stackmend
