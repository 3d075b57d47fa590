#include "formats/shell_profile.h"

#include "base/identifier.h"
#include "base/url_mask.h"

namespace stackmend {
namespace {

struct SimpleCommand {
  Strings words;
  std::vector<std::string_view> spellings;  // each word as the line has it
  bool follows_test = false;
};

// The length of the `(...)` or the backquoted command that starts the text.
size_t substitution_size(std::string_view text) {
  if (text[0] == '`') return std::min(text.find('`', 1), text.size() - 1) + 1;
  size_t size = 1;
  for (int depth = 1; size < text.size() && depth > 0; ++size)
    depth += (text[size] == '(') - (text[size] == ')');
  return size;
}

// Splits a line at `;`, `&&` and `||`, removes quotes, and drops a comment and what a substitution runs.
std::vector<SimpleCommand> commands_of(std::string_view line) {
  std::vector<SimpleCommand> commands(1);
  std::optional<size_t> word_start;
  char quote = 0;
  for (size_t i = 0; i < line.size(); ++i) {
    const char c = line[i];
    if (quote == 0 && c == '#' && !word_start) break;
    if (quote == 0 && (is_space(c) || c == ';' || c == '&' || c == '|')) {
      word_start.reset();
      if (!is_space(c)) commands.push_back({.follows_test = c != ';' || commands.back().follows_test});
      continue;
    }
    SimpleCommand& command = commands.back();
    if (!word_start) {
      word_start = i;
      command.words.emplace_back();
      command.spellings.emplace_back();
    }
    std::string& word = command.words.back();
    const bool opens_substitution = c == '`' || (c == '(' && (quote == 0 || word.ends_with('$')));
    if (c == quote || (quote == 0 && (c == '"' || c == '\''))) {
      quote = quote == 0 ? c : '\0';
    } else if (c == '\\' && i + 1 < line.size() && (quote == 0 || (quote == '"' && line[i + 1] == '"'))) {
      word += line[++i];
    } else if (opens_substitution && quote != '\'') {
      word += c == '`' ? "``" : "()";
      i += substitution_size(line.substr(i)) - 1;
    } else {
      word += c;
    }
    command.spellings.back() = line.substr(*word_start, i + 1 - *word_start);
  }
  return commands;
}

bool is_clause_word(std::string_view word) { return is_one_of(word, {"then", "else", "do", "and", "or"}); }

bool is_setting_word(std::string_view word) {
  return is_one_of(word, {"export", "declare", "typeset", "set", "setenv"});
}

bool is_assignment(std::string_view word) {
  const std::string_view name = before(word, "=");
  return name.size() < word.size() && is_identifier(name);
}

// The variable and the value of each statement that the words make.
std::vector<std::pair<std::string, std::string>> statements_of(Strings words) {
  const std::string keyword = words[0];
  if (is_one_of(keyword, {"source", "."}) && words.size() > 1) return {{"", words[1]}};
  if (is_setting_word(keyword)) {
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

// The words as others may see them. An empty one is dropped.
Strings masked_words(const SimpleCommand& command, bool (*is_shown)(std::string_view)) {
  const Strings& words = command.words;
  Strings masked(words.size());
  const auto keep = [&](size_t i) {
    const bool runs_command = contains(words[i], "()") || contains(words[i], "``");
    masked[i] = runs_command ? replace_all(replace_all(words[i], "()", "(***)"), "``", "`***`")
                             : std::string(command.spellings[i]);
  };
  size_t at = 0;
  for (; at < words.size() && is_clause_word(words[at]); ++at) keep(at);
  if (at == words.size()) return masked;
  const std::string& keyword = words[at];
  if (is_one_of(keyword, {"source", ".", "fi", "done", "end"})) {
    keep(at);
    if (at + 1 < words.size()) keep(at + 1);
    return masked;
  }
  if (is_setting_word(keyword)) {
    for (keep(at++); at < words.size() && words[at].starts_with('-'); ++at) keep(at);
    // csh and fish: the name, and then its values.
    if (keyword.starts_with("set") && at < words.size() && is_identifier(words[at])) {
      for (size_t i = at; i < (is_shown(words[at]) ? words.size() : at + 1); ++i) keep(i);
      return masked;
    }
  }
  for (; at < words.size() && is_assignment(words[at]); ++at) {
    const std::string name(before(words[at], "="));
    keep(at);
    if (!is_shown(name)) masked[at] = name + "=" + std::string(k_masked);
  }
  return masked;
}

}  // namespace

std::string mask_profile_line(std::string_view line, bool (*is_shown)(std::string_view)) {
  std::string kept;
  const char* done = line.data();
  for (const SimpleCommand& command : commands_of(line)) {
    const Strings words = masked_words(command, is_shown);
    for (size_t i = 0; i < words.size(); ++i) {
      const std::string_view spelling = command.spellings[i];
      const bool continues_gap = words[i].empty() && i > 0 && words[i - 1].empty();
      if (!continues_gap)
        kept.append(done, spelling.data()).append(words[i].empty() ? k_masked : std::string_view(words[i]));
      done = spelling.data() + spelling.size();
    }
  }
  return kept;
}

std::vector<ProfileStatement> parse_shell_profile(std::string_view text) {
  std::vector<ProfileStatement> statements;
  int open_blocks = 0;
  size_t number = 0;
  for (const std::string_view line : split_lines(text)) {
    ++number;
    for (SimpleCommand& command : commands_of(line)) {
      Strings& words = command.words;
      while (!words.empty() && is_clause_word(words[0])) {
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
