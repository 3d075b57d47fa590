#include "formats/shell_profile.h"

#include "base/identifier.h"

namespace stackmend {
namespace {

struct SimpleCommand {
  Strings words;
  bool follows_test = false;
};

// Splits a line at `;`, `&&` and `||`, removes quotes, and drops a comment.
std::vector<SimpleCommand> commands_of(std::string_view line) {
  std::vector<SimpleCommand> commands(1);
  bool in_word = false;
  char quote = 0;
  int substitutions = 0;
  for (size_t i = 0; i < line.size(); ++i) {
    const char c = line[i];
    const bool literal = quote != 0 || substitutions > 0;
    if (!literal && c == '#' && !in_word) break;
    if (!literal && (is_space(c) || c == ';' || c == '&' || c == '|')) {
      in_word = false;
      if (!is_space(c)) commands.push_back({.follows_test = c != ';' || commands.back().follows_test});
      continue;
    }
    if (!in_word) commands.back().words.emplace_back();
    in_word = true;
    if (c == quote || (quote == 0 && (c == '"' || c == '\''))) {
      quote = quote == 0 ? c : '\0';
    } else if (c == '\\' && quote == 0 && i + 1 < line.size()) {
      commands.back().words.back() += line[++i];
    } else {
      if (quote == 0) substitutions = std::max(0, substitutions + (c == '(') - (c == ')'));
      commands.back().words.back() += c;
    }
  }
  return commands;
}

bool is_assignment(std::string_view word) {
  const std::string_view name = before(word, "=");
  return name.size() < word.size() && is_identifier(name);
}

// The variable and the value of each statement that the words make.
std::vector<std::pair<std::string, std::string>> statements_of(Strings words) {
  const std::string keyword = words[0];
  if (is_one_of(keyword, {"source", "."}) && words.size() > 1) return {{"", words[1]}};
  if (is_one_of(keyword, {"export", "declare", "typeset", "set", "setenv"})) {
    words.erase(words.begin());
    std::erase_if(words, [](const std::string& word) { return word.starts_with('-'); });
  }
  if (is_one_of(keyword, {"set", "setenv"}) && words.size() > 1 && !is_assignment(words[0]) &&
      words[1] != "=") {
    return {{words[0], join({words.begin() + 1, words.end()}, ":")}};
  }
  std::vector<std::pair<std::string, std::string>> assignments;
  for (const std::string& word : words) {
    // Assignments before a command last only for that command.
    if (!is_assignment(word) && is_assignment(keyword)) return {};
    if (!is_assignment(word)) break;
    assignments.emplace_back(before(word, "="), after(word, "="));
  }
  return assignments;
}

}  // namespace

std::vector<ProfileStatement> parse_shell_profile(std::string_view text) {
  std::vector<ProfileStatement> statements;
  int open_blocks = 0;
  size_t number = 0;
  for (const std::string_view line : split_lines(text)) {
    ++number;
    for (SimpleCommand& command : commands_of(line)) {
      Strings& words = command.words;
      while (!words.empty() && is_one_of(words[0], {"then", "else", "do", "and", "or"})) {
        command.follows_test = true;
        words.erase(words.begin());
      }
      if (words.empty()) continue;
      if (is_one_of(words[0], {"if", "case", "for", "while"}) || words.back() == "{") ++open_blocks;
      if (is_one_of(words[0], {"fi", "esac", "done", "end", "endif", "}"}) && open_blocks > 0) --open_blocks;
      for (auto& [variable, value] : statements_of(words)) {
        statements.push_back({number, std::string(line), std::move(variable), std::move(value),
                              open_blocks > 0 || command.follows_test});
      }
    }
  }
  return statements;
}

}  // namespace stackmend
