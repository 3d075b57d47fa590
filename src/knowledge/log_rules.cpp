#include "knowledge/log_rules.h"

#include "base/error.h"
#include "knowledge/codes.h"
#include "knowledge/embedded.h"
#include "knowledge/row_reader.h"

namespace stackmend {
namespace {

std::vector<RuleCondition> conditions_in(RowReader& row, const std::vector<Table>& tables) {
  std::vector<RuleCondition> conditions;
  for (const Table& table : tables) {
    if (!table.tables.empty()) row.refuse("a condition should be a pattern, and not a table");
    for (const auto& [part, patterns] : table.values) {
      for (const std::string& pattern : patterns) conditions.push_back({part, pattern});
    }
  }
  return conditions;
}

std::optional<Code> code_in(RowReader& row, const std::string& name) {
  const std::optional<Code> code = code_named(name);
  if (code) return code;
  Strings names;
  for (const FindingCode& each : finding_codes()) names.push_back(each.name);
  row.refuse(no_such("code", name, names));
  return std::nullopt;
}

RuleOutcome outcome_of(const Table& table) {
  using Rank = RuleOutcome::Rank;
  using Role = RuleOutcome::Role;
  RowReader row(table);
  row.list("match");
  row.rows("case");
  RuleOutcome outcome{
      .when = conditions_in(row, row.rows("when")),
      .unless = conditions_in(row, row.rows("unless")),
      .details = conditions_in(row, row.rows("details")),
      .on = row.list("on"),
      .ignore = row.flag("ignore"),
      .role =
          row.choice<Role>("role", {"fault", "start", "success", "failure", "pointer"}).value_or(Role::fault),
      .severity = row.choice<Severity>("severity", {"error", "warning", "note"}).value_or(Severity::error),
      .confidence = row.choice<Confidence>("confidence", {"proven", "likely", "possible"})
                        .value_or(table.list("candidates").empty() ? Confidence::proven : Confidence::likely),
      .rank = row.choice<Rank>("rank", {"root", "specific", "generic", "symptom"}).value_or(Rank::specific),
      .subject = row.list("subject"),
      .summary = row.list("summary"),
      .fix = row.list("fix"),
      .command = row.list("command"),
      .candidates = row.list("candidates"),
      .settle = row.list("settle"),
      .soft = row.flag("soft"),
      .probed = row.flag("probed"),
      .lasting = row.flag("lasting"),
      .look = row.one_of("look", {"header", "library", "link-library", "program", "gpu"}),
      .wanted = row.list("wanted"),
      .needs_name = row.list("needs_name"),
      .needs_version = row.list("needs_version"),
      .looks_up = row.list("looks_up"),
      .tool = row.text("tool"),
      .file = row.list("file"),
      .named = row.flag("named"),
      .from = row.text("from"),
      .to = row.text("to"),
      .source = row.text("source"),
      .sample = row.list("sample")};
  row.require({"match"});
  if (outcome.role == Role::fault) row.require({"code", "subject", "summary"});
  if (!row.list("code").empty()) outcome.code = code_in(row, row.text("code"));
  if (outcome.code && outcome.role != Role::fault) row.refuse("it has both a `code` and a `role`");
  for (const std::string& name : row.list("explains")) {
    if (name == "failure") {
      outcome.explains_any_failure = true;
    } else if (const std::optional<Code> code = code_in(row, name)) {
      outcome.explains.push_back(*code);
    }
  }
  row.finish();
  return outcome;
}

std::vector<RuleOutcome> outcomes_of(const Table& rule) {
  std::vector<RuleOutcome> outcomes = {outcome_of(rule)};
  if (rule.has("on")) throw InputError("`on` chooses a case, so it belongs under [[rule.case]]");
  for (Table special : rule.rows("case")) {
    // Advice is inherited whole: a case that says something else must not get the rule's fix.
    const bool has_own_advice = special.has("summary");
    for (const auto& [key, values] : rule.values) {
      const bool is_advice = is_one_of(key, {"fix", "command", "candidates", "settle", "needs_version"});
      if (key != "sample" && !(is_advice && has_own_advice)) special.values.try_emplace(key, values);
    }
    outcomes.push_back(outcome_of(special));
  }
  return outcomes;
}

}  // namespace

// `match` holds literal strings, one on a line.
LogRule::LogRule(std::string_view text, std::string_view file) : m_text(text), m_origin(file) {
  const std::string_view value = after(text, "\nmatch = ");
  for (const std::string_view line : split_lines(before(value, value.starts_with('[') ? "\n]" : "\n"))) {
    if (contains(line, "'")) m_patterns.emplace_back(before(after(line, "'"), "'"));
  }
}

LogRule::LogRule(const Table& row, std::string origin)
    : m_origin(std::move(origin)), m_patterns(row.list("match")) {
  m_outcomes.get([&] { return outcomes_of(row); });
}

const std::vector<RuleOutcome>& LogRule::outcomes() const {
  return m_outcomes.get([&] { return outcomes_of(parse_table(m_text, m_origin).section("rule")); });
}

const std::deque<LogRule>& built_in_log_rules() {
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

}  // namespace stackmend
