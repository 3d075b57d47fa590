#pragma once

#include <deque>

#include "base/memo.h"
#include "knowledge/table.h"
#include "model/finding.h"

namespace stackmend {

struct RuleCondition {
  std::string part;  // a field, or a stretch of the log around the match
  std::string pattern;
};

// What a rule concludes: the rule itself, or one of its cases with what that inherits. docs/extending.md
// describes the fields.
struct RuleOutcome {
  enum class Rank { root, specific, generic, symptom };
  enum class Role { fault, start, success, failure, pointer };

  std::vector<RuleCondition> when;
  std::vector<RuleCondition> unless;
  std::vector<RuleCondition> details;
  Strings on;  // rows of data/logs/platforms.toml, which the log as a whole must show
  bool ignore = false;

  Role role = Role::fault;
  std::optional<Code> code;  // of every fault
  Severity severity = Severity::error;
  Confidence confidence = Confidence::proven;
  Rank rank = Rank::specific;
  Strings subject;
  Strings summary;
  Strings fix;
  Strings command;
  Strings candidates;
  Strings settle;
  std::vector<Code> explains;
  bool explains_any_failure = false;
  bool soft = false;
  bool probed = false;
  bool lasting = false;
  std::string look;
  Strings wanted;
  Strings needs_name;
  Strings needs_version;
  Strings looks_up;

  std::string tool;
  Strings file;
  bool named = false;
  std::string from;
  std::string to;

  std::string source;
  Strings sample;
};

class LogRule {
 public:
  // Built in. Parsing all of them would take longer than explaining a short log, so only the patterns are
  // read at first.
  LogRule(std::string_view text, std::string_view file);
  // A user's. Throws InputError if it is malformed.
  LogRule(const Table& row, std::string origin);

  const std::string& origin() const { return m_origin; }
  bool is_built_in() const { return !m_text.empty(); }
  const Strings& patterns() const { return m_patterns; }
  // Its own, and then those of its cases.
  const std::vector<RuleOutcome>& outcomes() const;

 private:
  std::string_view m_text;
  std::string m_origin;
  Strings m_patterns;
  Lazy<std::vector<RuleOutcome>> m_outcomes;
};

// data/logs/rules
const std::deque<LogRule>& built_in_log_rules();

}  // namespace stackmend
