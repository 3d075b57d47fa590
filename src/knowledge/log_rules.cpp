#include "knowledge/log_rules.h"

#include "knowledge/embedded.h"

namespace stackmend {

// `match` holds literal strings, one on a line.
LogRule::LogRule(std::string_view text, std::string_view file) : m_text(text), m_file(file) {
  const std::string_view value = after(text, "\nmatch = ");
  for (const std::string_view line : split_lines(before(value, value.starts_with('[') ? "\n]" : "\n"))) {
    if (contains(line, "'")) m_patterns.emplace_back(before(after(line, "'"), "'"));
  }
}

const Table& LogRule::table() const {
  return m_table.get([&] { return parse_table(m_text, m_file).rows("rule").front(); });
}

const std::deque<LogRule>& log_rules() {
  static const std::deque<LogRule> rules = [] {
    constexpr std::string_view k_heading = "\n[[rule]]\n";
    std::deque<LogRule> all;
    for (const EmbeddedFile& file : embedded_files()) {
      if (!file.name.starts_with("logs/rules/")) continue;
      for (size_t begin = file.contents.find(k_heading); begin != std::string_view::npos;) {
        const size_t end = file.contents.find(k_heading, begin + 1);
        all.emplace_back(file.contents.substr(begin, end - begin), file.name);
        begin = end;
      }
    }
    return all;
  }();
  return rules;
}

const Table& Verdict::holder(std::string_view key) const {
  // Advice is inherited whole: a case that says something else must not get the rule's fix.
  const bool is_advice = is_one_of(key, {"fix", "command", "candidates", "settle"});
  return m_row->has(key) || (is_advice && m_row->has("summary")) ? *m_row : *m_rule;
}

}  // namespace stackmend
