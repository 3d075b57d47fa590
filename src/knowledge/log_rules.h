#pragma once

#include "knowledge/table.h"

namespace stackmend {

// The rules of data/logs/rules. docs/explain.md describes their keys.
const std::vector<const Table*>& log_rules();

// What a rule concludes: one of its cases, which inherits what it does not say, or else the rule itself.
class Verdict {
 public:
  explicit Verdict(const Table& rule, const Table* special = nullptr)
      : m_rule(&rule), m_row(special != nullptr ? special : &rule) {}

  const std::string& text(std::string_view key) const { return holder(key).text(key); }
  const Strings& list(std::string_view key) const { return holder(key).list(key); }
  bool flag(std::string_view key) const { return holder(key).flag(key); }

  const Table& rule() const { return *m_rule; }
  const Table& row() const { return *m_row; }

 private:
  const Table& holder(std::string_view key) const;

  const Table* m_rule;
  const Table* m_row;
};

}  // namespace stackmend
