#include "base/windows_command.h"

namespace stackmend {
namespace {

// Backslashes count double only before a quote.
std::string in_windows_quotes(std::string_view word, char quote_escape) {
  std::string quoted = "\"";
  size_t backslashes = 0;
  for (const char c : word) {
    if (c == '"') quoted.append(backslashes, '\\').push_back(quote_escape);
    quoted += c;
    backslashes = c == '\\' ? backslashes + 1 : 0;
  }
  return quoted.append(backslashes, '\\') + '"';
}

}  // namespace

std::string windows_command_line(const Strings& arguments) {
  Strings words;
  for (const std::string& word : arguments) {
    const bool is_plain = !word.empty() && word.find_first_of(" \t\n\v\"") == std::string::npos;
    words.push_back(is_plain ? word : in_windows_quotes(word, '\\'));
  }
  return join(words, " ");
}

std::optional<std::string> batch_command_line(const Strings& arguments) {
  Strings words;
  for (const std::string& word : arguments) {
    if (word.find_first_of("\r\n") != std::string::npos) return std::nullopt;
    const bool is_plain = !word.empty() && std::all_of(word.begin(), word.end(), [](char c) {
      return is_word_character(c) || contains("+-./:\\", {&c, 1});
    });
    // An empty slice of a variable after each percent sign keeps two of them from enclosing a name.
    words.push_back(is_plain ? word : replace_all(in_windows_quotes(word, '"'), "%", "%%cd:~,%"));
  }
  return "cmd.exe /d /e:on /v:off /s /c \"" + join(words, " ") + "\"";
}

}  // namespace stackmend
