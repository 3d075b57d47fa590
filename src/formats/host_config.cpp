#include "formats/host_config.h"

#include <array>
#include <charconv>

namespace stackmend {
namespace {

// The expression of an `#if`. Whatever it does not understand makes the whole of it false.
class Condition {
 public:
  Condition(std::string_view text, const CompilerMacros& macros) : m_rest(text), m_macros(macros) {}

  bool holds() {
    const long long value = binary(0);
    return value != 0 && m_understood && trim(m_rest).empty();
  }

 private:
  static constexpr int k_deepest = 64;
  // From the loosest to the tightest.
  static constexpr std::array<std::array<std::string_view, 4>, 4> k_operators = {
      {{"||"}, {"&&"}, {"==", "!="}, {"<=", ">=", "<", ">"}}};

  bool take(std::string_view token) {
    m_rest = trim(m_rest);
    if (token.empty() || !m_rest.starts_with(token)) return false;
    m_rest.remove_prefix(token.size());
    return true;
  }

  std::string_view take_word() {
    m_rest = trim(m_rest);
    const auto end = std::find_if_not(m_rest.begin(), m_rest.end(), is_word_character);
    const std::string_view word(m_rest.begin(), end);
    m_rest.remove_prefix(word.size());
    m_understood &= !word.empty();
    return word;
  }

  static bool apply(std::string_view name, long long left, long long right) {
    if (name == "||") return left != 0 || right != 0;
    if (name == "&&") return left != 0 && right != 0;
    if (name == "!=") return left != right;
    return left == right ? name.ends_with('=') : name.starts_with(left < right ? '<' : '>');
  }

  long long binary(size_t level) {
    if (level == k_operators.size()) return operand();
    long long value = binary(level + 1);
    const auto& names = k_operators[level];
    while (m_understood) {
      const auto name = std::find_if(names.begin(), names.end(), [this](auto each) { return take(each); });
      if (name == names.end()) break;
      value = apply(*name, value, binary(level + 1)) ? 1 : 0;
    }
    return value;
  }

  long long operand() {
    if (++m_depth > k_deepest) m_understood = false;
    const long long value = m_understood ? unguarded_operand() : 0;
    --m_depth;
    return value;
  }

  long long unguarded_operand() {
    if (take("!")) return operand() == 0 ? 1 : 0;
    if (take("(")) {
      const long long value = binary(0);
      m_understood &= take(")");
      return value;
    }
    const std::string_view word = take_word();
    if (word == "defined") {
      const bool bracket = take("(");
      const bool defined = m_macros.contains(take_word());
      m_understood &= !bracket || take(")");
      return defined ? 1 : 0;
    }
    if (const auto macro = m_macros.find(word); macro != m_macros.end()) return macro->second;
    const bool hexadecimal = word.starts_with("0x");
    long long number = 0;
    std::from_chars(word.data() + (hexadecimal ? 2 : 0), word.data() + word.size(), number,
                    hexadecimal ? 16 : 10);
    return number;
  }

  std::string_view m_rest;
  const CompilerMacros& m_macros;
  bool m_understood = true;
  int m_depth = 0;
};

struct Directive {
  size_t line = 0;
  std::string name;
  std::string text;
};

std::vector<Directive> directives_of(std::string_view header) {
  std::vector<Directive> directives;
  const std::vector<std::string_view> lines = split_lines(header);
  for (size_t i = 0; i < lines.size(); ++i) {
    if (!trim(lines[i]).starts_with('#')) continue;
    const size_t first = i;
    std::string text(trim(trim(lines[i]).substr(1)));
    while (text.ends_with('\\') && i + 1 < lines.size()) {
      text.pop_back();
      text += trim(lines[++i]);
    }
    const auto end = std::find_if_not(text.begin(), text.end(), is_letter);
    const std::string rest(end, text.end());
    directives.push_back(
        {first + 1, {text.begin(), end}, std::string(trim(before(before(rest, "/*"), "//")))});
  }
  return directives;
}

struct Branch {
  bool active = false;
  bool settled = false;  // an earlier branch was taken, or the whole block is skipped
  const Directive* version_test = nullptr;
};

bool branch_holds(const Directive& directive, const CompilerMacros& macros) {
  if (directive.name == "ifdef") return macros.contains(directive.text);
  if (directive.name == "ifndef") return !macros.contains(directive.text);
  return directive.name == "else" || Condition(directive.text, macros).holds();
}

}  // namespace

HostConfigResult judge_by_host_config(std::string_view header, const CompilerMacros& macros,
                                      const Strings& version_macros) {
  const auto tests_version = [&](const std::string& text) {
    return std::any_of(version_macros.begin(), version_macros.end(),
                       [&](const std::string& name) { return contains_word(text, name); }) &&
           text.find_first_of("<>=") != std::string::npos;
  };
  HostConfigResult verdict;
  std::vector<Branch> open = {{.active = true}};
  const std::vector<Directive> directives = directives_of(header);
  for (const Directive& directive : directives) {
    const bool opens = is_one_of(directive.name, {"if", "ifdef", "ifndef"});
    if (opens) open.push_back({.settled = !open.back().active, .version_test = open.back().version_test});
    Branch& branch = open.back();
    if (opens || (open.size() > 1 && is_one_of(directive.name, {"elif", "else"}))) {
      if (!branch.settled && tests_version(directive.text)) {
        branch.version_test = &directive;
        verdict.tests_version = true;
      }
      branch.active = !branch.settled && branch_holds(directive, macros);
      branch.settled |= branch.active;
    } else if (directive.name == "endif" && open.size() > 1) {
      open.pop_back();
    } else if (directive.name == "error" && branch.active && branch.version_test != nullptr) {
      verdict.refusing_line = branch.version_test->line;
      verdict.condition = "#" + branch.version_test->name + " " + branch.version_test->text;
      const std::string_view message = before(directive.text, "The nvcc flag");
      verdict.message = trim(message.substr(message.starts_with("--") ? 2 : 0));
      break;
    }
  }
  return verdict;
}

std::optional<long long> defined_number(std::string_view header, std::string_view name) {
  for (size_t at = header.find(name); at != std::string_view::npos; at = header.find(name, at + 1)) {
    const size_t start = header.rfind('\n', at) + 1;
    const size_t end = header.find('\n', at);
    const std::vector<std::string_view> words = split_words(header.substr(start, end - start));
    if (words.size() >= 3 && words[0] == "#define" && words[1] == name) return parse_number(words[2]);
    if (end == std::string_view::npos) break;
    at = end;
  }
  return std::nullopt;
}

}  // namespace stackmend
