#include "knowledge/log_rules.h"

#include "knowledge/embedded.h"

namespace stackmend {

const std::vector<const Table*>& log_rules() {
  static const std::vector<const Table*> rules = [] {
    std::vector<const Table*> all;
    for (const EmbeddedFile& file : embedded_files()) {
      if (!file.name.starts_with("logs/rules/")) continue;
      for (const Table& rule : embedded_table(std::string(file.name)).rows("rule")) all.push_back(&rule);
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
