#pragma once

#include <deque>

#include "base/memo.h"
#include "knowledge/table.h"
#include "model/code.h"

namespace stackmend {

// A rule of data/logs/rules. docs/extending.md describes its keys. Parsing all rules would take longer than
// explaining a short log, so only the patterns are read at first.
class LogRule {
 public:
  LogRule(std::string_view text, std::string_view file);

  const Strings& patterns() const { return m_patterns; }
  const Table& table() const;

 private:
  std::string_view m_text;
  std::string_view m_file;
  Strings m_patterns;
  Lazy<Table> m_table;
};

const std::deque<LogRule>& log_rules();

// What a rule concludes: one of its cases, which inherits what it does not say, or else the rule itself.
class Verdict {
 public:
  explicit Verdict(const Table& rule, const Table* special = nullptr)
      : m_rule(&rule), m_row(special != nullptr ? special : &rule) {}

  const std::string& text(std::string_view key) const { return holder(key).text(key); }
  const Strings& list(std::string_view key) const { return holder(key).list(key); }
  bool flag(std::string_view key) const { return holder(key).flag(key); }

  // Nothing for a rule that only marks a tool's progress.
  std::optional<Code> code() const { return code_named(text("code")); }

  const Table& rule() const { return *m_rule; }
  const Table& row() const { return *m_row; }

 private:
  const Table& holder(std::string_view key) const;

  const Table* m_rule;
  const Table* m_row;
};

}  // namespace stackmend
