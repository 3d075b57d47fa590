#include "formats/dockerfile.h"

#include <nlohmann/json.hpp>

#include <utility>

namespace stackmend {
namespace {

// Only in the comments before all else.
char escape_character_of(const std::vector<std::string_view>& lines) {
  for (const std::string_view line : lines) {
    const std::string directive = replace_all(lower(trim(line)), " ", "");
    if (directive == "#escape=`") return '`';
    if (!directive.starts_with('#') || !contains(directive, "=")) break;
  }
  return '\\';
}

// The word that ends the here-document; empty if the line opens none.
std::string here_document_end(std::string_view arguments) {
  std::string_view rest = after(arguments, "<<");
  rest.remove_prefix(std::min(rest.find_first_not_of("-\"'"), rest.size()));
  const auto end = std::find_if_not(rest.begin(), rest.end(), is_word_character);
  return rest.empty() || is_digit(rest[0]) ? "" : std::string(rest.begin(), end);
}

DockerInstruction instruction_in(std::string_view text, size_t line) {
  const auto take_word = [&] {
    text = trim(text);
    const std::string_view word = text.substr(0, text.find_first_of(" \t"));
    text = trim(text.substr(word.size()));
    return word;
  };
  DockerInstruction instruction{line};
  for (const char c : take_word())
    instruction.keyword += c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
  while (text.starts_with("--")) instruction.flags.emplace_back(take_word());
  instruction.arguments = text;
  return instruction;
}

class CommandSplitter {
 public:
  CommandSplitter(std::string_view text, const std::map<std::string, std::string>& variables)
      : m_rest(text), m_variables(variables) {}

  std::vector<Strings> split() {
    while (!m_rest.empty()) {
      const char c = take();
      if (c == '\\') {
        if (const char next = take(); next != '\n' && next != '\0') word() += next;
      } else if (c == '\'') {
        word() += take_through('\'');
      } else if (c == '"') {
        read_quoted();
      } else if (c == '$' || c == '`') {
        add_unquoted(read_expansion(c));
      } else if (c == '#' && !m_word) {
        take_through('\n');
        end_command();
      } else if (c == '<' || c == '>') {
        start_redirection();
      } else if (contains(";&|()\n", {&c, 1})) {
        end_command();
      } else {
        add_unquoted({&c, 1});
      }
    }
    end_command();
    return std::move(m_commands);
  }

 private:
  static constexpr size_t k_longest_expansion = 1 << 16;

  char take() {
    const char c = m_rest.empty() ? '\0' : m_rest.front();
    m_rest.remove_prefix(m_rest.empty() ? 0 : 1);
    return c;
  }

  std::string_view take_through(char end) {
    const std::string_view taken = m_rest.substr(0, m_rest.find(end));
    m_rest.remove_prefix(taken.size());
    take();
    return taken;
  }

  std::string& word() { return m_word ? *m_word : m_word.emplace(); }

  void end_word() {
    if (m_word && !std::exchange(m_is_redirected, false)) m_command.push_back(std::move(*m_word));
    m_word.reset();
  }

  void end_command() {
    end_word();
    m_is_redirected = false;
    if (!m_command.empty()) m_commands.push_back(std::exchange(m_command, {}));
  }

  void add_unquoted(std::string_view text) {
    for (const char c : text) {
      if (is_space(c)) end_word();
      if (!is_space(c)) word() += c;
    }
  }

  void start_redirection() {
    if (m_word && parse_number(*m_word)) m_word.reset();
    end_word();
    m_rest.remove_prefix(std::min(m_rest.find_first_not_of("<>&"), m_rest.size()));
    m_is_redirected = true;
  }

  void read_quoted() {
    word();
    while (!m_rest.empty()) {
      const char c = take();
      if (c == '"') return;
      if (c == '$' || c == '`') {
        word() += read_expansion(c);
      } else {
        word() += c == '\\' && !m_rest.empty() && contains("\"$`\\", m_rest.substr(0, 1)) ? take() : c;
      }
    }
  }

  std::string read_expansion(char opener) {
    if (opener == '`' || m_rest.starts_with('(')) {
      take_through(opener == '`' ? '`' : ')');
      return "$";
    }
    const bool has_braces = m_rest.starts_with('{');
    if (has_braces) take();
    const std::string name(m_rest.begin(), std::find_if_not(m_rest.begin(), m_rest.end(), is_word_character));
    m_rest.remove_prefix(name.size());
    const std::string_view modifier = has_braces ? take_through('}') : "";
    const auto found = m_variables.find(name);
    const bool has_default = modifier.starts_with(":-");
    if (has_default && (found == m_variables.end() || found->second.empty()))
      return std::string(modifier.substr(2));
    if (found == m_variables.end() || (!modifier.empty() && !has_default)) return "$";
    // Variables that double one another would otherwise fill the memory.
    m_expanded += found->second.size();
    return m_expanded <= k_longest_expansion ? found->second : "$";
  }

  std::string_view m_rest;
  const std::map<std::string, std::string>& m_variables;
  std::optional<std::string> m_word;
  bool m_is_redirected = false;
  size_t m_expanded = 0;
  Strings m_command;
  std::vector<Strings> m_commands;
};

std::optional<Strings> words_of_json_form(std::string_view text) {
  if (!text.starts_with('[')) return std::nullopt;
  const nlohmann::json list = nlohmann::json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (!list.is_array()) return std::nullopt;
  Strings words;
  for (const nlohmann::json& word : list) {
    if (!word.is_string()) return std::nullopt;
    words.push_back(word.get<std::string>());
  }
  return words;
}

}  // namespace

std::vector<DockerInstruction> parse_dockerfile(std::string_view text) {
  const std::vector<std::string_view> lines = split_lines(text);
  const char escape = escape_character_of(lines);
  const auto is_blank = [](std::string_view line) {
    return trim(line).empty() || trim(line).starts_with('#');
  };
  std::vector<DockerInstruction> instructions;
  for (size_t at = 0; at < lines.size();) {
    const size_t first = at;
    if (is_blank(lines[at])) {
      ++at;
      continue;
    }
    std::string joined;
    for (bool goes_on = true; goes_on && at < lines.size(); ++at) {
      if (is_blank(lines[at])) continue;
      const std::string_view line = lines[at].substr(0, lines[at].find_last_not_of(" \t\r") + 1);
      goes_on = line.ends_with(escape);
      joined += line.substr(0, line.size() - (goes_on ? 1 : 0));
    }
    DockerInstruction& instruction = instructions.emplace_back(instruction_in(joined, first + 1));
    const std::string end = is_one_of(instruction.keyword, {"RUN", "COPY", "ADD"})
                                ? here_document_end(instruction.arguments)
                                : "";
    while (!end.empty() && at < lines.size() && trim(lines[at++]) != end)
      instruction.arguments.append("\n").append(trim(lines[at - 1]));
  }
  return instructions;
}

std::vector<Strings> split_commands(std::string_view text,
                                    const std::map<std::string, std::string>& variables) {
  if (std::optional<Strings> words = words_of_json_form(trim(text)); words && !words->empty())
    return {std::move(*words)};
  return CommandSplitter(text, variables).split();
}

}  // namespace stackmend
