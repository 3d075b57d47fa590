#include "logs/matcher.h"

#include <set>
#include <stdexcept>

#include "base/error.h"
#include "base/format.h"
#include "knowledge/knowledge.h"
#include "logs/log_platform.h"
#include "logs/required_words.h"
#include "logs/traceback.h"
#include "logs/wrapping.h"

namespace stackmend {
namespace {

// How far a message may reach from the line of its required word, and how far conditions look.
constexpr size_t k_message_before = 3;
constexpr size_t k_message_after = 6;
constexpr size_t k_context_before = 40;
constexpr size_t k_context_after = 20;
constexpr size_t k_traceback_lines = 150;
constexpr size_t k_longest_lead = 16 * 1024;
constexpr size_t k_longest_field = 500;
constexpr size_t k_shortest_rare_word = 13;
constexpr size_t k_common_tag = SIZE_MAX;

struct RulePattern {
  const LogRule* rule;
  const std::string* pattern;
};

const std::vector<RulePattern>& rule_patterns() {
  static const std::vector<RulePattern> patterns = [] {
    std::vector<RulePattern> all;
    for (const LogRule* rule : knowledge().log_rules()) {
      for (const std::string& pattern : rule->patterns()) all.push_back({rule, &pattern});
    }
    return all;
  }();
  return patterns;
}

// The words without which no rule can match, each tagged with its pattern's index.
std::vector<std::pair<std::string, size_t>> rule_words() {
  std::vector<std::pair<std::string, size_t>> words;
  for (size_t tag = 0; const RulePattern& each : rule_patterns()) {
    Strings required = required_words(*each.pattern);
    if (required.empty()) throw std::logic_error("no word is required by " + *each.pattern);
    for (std::string& word : required) words.emplace_back(std::move(word), tag);
    ++tag;
  }
  return words;
}

const WordSieve& rule_sieve() {
  static const WordSieve& sieve = *new WordSieve(rule_words());
  return sieve;
}

struct CoarseFilter {
  WordSieve sieve;
  std::function<bool(std::string_view)> matches_common;  // the union of the patterns with a common word
};

CoarseFilter coarse_filter() {
  std::map<std::string, size_t> words;
  Strings patterns;
  for (const auto& [word, tag] : rule_words()) {
    const bool is_common = word.size() < k_shortest_rare_word;
    words.emplace(word, is_common ? k_common_tag : tag);
    // The line still has its prefixes.
    if (is_common) add_once(patterns, "(?:" + replace_all(*rule_patterns()[tag].pattern, "^\\s*", "") + ")");
  }
  return {WordSieve({words.begin(), words.end()}), pattern_test(join(patterns, "|"))};
}

// One reading of the lines as a single text, so that a message may span them.
class Passage {
 public:
  explicit Passage(const std::vector<LogLine>& lines) : m_lines(lines) {
    for (const LogLine& line : lines) {
      m_starts.push_back(m_text.size());
      m_text.append(line.text) += '\n';
      m_messages.append(line.is_source ? std::string(line.text.size(), '~') : line.text) += '\n';
    }
    m_starts.push_back(m_text.size());
  }

  // The text with quoted source code blotted out.
  std::string_view messages() const { return m_messages; }
  const std::vector<LogLine>& lines() const { return m_lines; }
  size_t start(size_t index) const { return m_starts[std::min(index, m_lines.size())]; }
  size_t index_at(size_t offset) const {
    return static_cast<size_t>(std::upper_bound(m_starts.begin(), m_starts.end(), offset) -
                               m_starts.begin()) -
           1;
  }
  std::string_view between(size_t first, size_t end) const {
    return std::string_view(m_text).substr(start(first), start(end) - start(first));
  }

 private:
  const std::vector<LogLine>& m_lines;
  std::vector<size_t> m_starts;
  std::string m_text;
  std::string m_messages;
};

size_t back(size_t index, size_t steps) { return index - std::min(index, steps); }

// A match with what surrounds it, on which a rule's conditions are tried.
class MatchContext {
 public:
  MatchContext(const Passage& passage, PatternMatch match)
      : m_passage(passage),
        m_match(std::move(match)),
        m_first(passage.index_at(m_match.begin)),
        m_end(passage.index_at(m_match.end - 1) + 1) {}

  std::optional<Sighting> judge(const std::vector<RuleOutcome>& outcomes) {
    const RuleOutcome& rule = outcomes.front();
    if (rule.role == RuleOutcome::Role::fault) {
      m_is_hedged = is_hedged();
      const size_t top = start_of_report(k_traceback_lines);
      m_match.fields.merge(
          traceback_fields(std::span(m_passage.lines()).subspan(top, m_first - top), part("module")));
    }
    if (!holds(rule)) return std::nullopt;
    const RuleOutcome* outcome = &rule;
    std::vector<const RuleOutcome*> platform_cases;
    for (const RuleOutcome& special : std::span(outcomes).subspan(1)) {
      if (!holds(special)) continue;
      if (special.on.empty()) {
        outcome = &special;
        break;
      }
      platform_cases.push_back(&special);
    }
    if (outcome->ignore) return std::nullopt;
    Sighting result = sighting(*outcome);
    result.platform_cases = std::move(platform_cases);
    return result;
  }

 private:
  bool is_of_another_process(const LogLine& line) const {
    const std::string& own = m_passage.lines()[m_first].process;
    return !own.empty() && !line.process.empty() && line.process != own;
  }

  // The first line, within reach, that is not part of an earlier exception's report.
  size_t start_of_report(size_t reach) const {
    const std::vector<LogLine>& lines = m_passage.lines();
    bool has_heading = m_is_hedged || is_exception_line(lines[m_first]);
    size_t start = m_first;
    for (; start > back(m_first, reach) && !is_of_another_process(lines[start - 1]); --start) {
      const LogLine& line = lines[start - 1];
      if (!is_exception_line(line)) continue;
      // One that ends in a colon quotes what follows.
      if (has_heading && !trim(line.text).ends_with(':')) break;
      has_heading = true;
    }
    return start;
  }

  size_t end_of_report(size_t reach) const {
    const std::vector<LogLine>& lines = m_passage.lines();
    size_t end = m_end;
    while (end < std::min(m_end + reach, lines.size()) && !is_of_another_process(lines[end]) &&
           !is_exception_line(lines[end]))
      ++end;
    return end;
  }

  std::string_view part(std::string_view name) const {
    if (name == "line") return m_passage.between(m_first, m_end);
    if (name == "before") return m_passage.between(back(m_first, k_context_before), m_first);
    if (name == "after") return m_passage.between(m_end, m_end + k_context_after);
    if (name == "close")
      return m_passage.between(start_of_report(k_message_before), end_of_report(k_message_before));
    if (name == "around") return m_passage.between(back(m_first, k_context_before), m_end + k_context_after);
    const auto field = m_match.fields.find(name);
    return field == m_match.fields.end() ? std::string_view() : field->second;
  }

  bool holds(const RuleOutcome& outcome) {
    LogFields captured;
    const auto matches = [&](const RuleCondition& condition) {
      const std::string_view text = part(condition.part);
      std::optional<PatternMatch> match = text.empty() ? std::nullopt : find_pattern(condition.pattern, text);
      if (match) captured.merge(match->fields);
      return match.has_value();
    };
    if (!std::ranges::all_of(outcome.when, matches) || std::ranges::any_of(outcome.unless, matches))
      return false;
    std::ranges::for_each(outcome.details, matches);
    m_match.fields.merge(captured);
    return true;
  }

  bool is_hedged() const {
    static const std::string hedge = join(embedded_table("logs/layout.toml").list("hedges"), "|");
    const size_t begin = m_passage.start(m_first);
    if (has_pattern(hedge, m_passage.messages().substr(begin, m_match.begin - begin))) return true;
    // The message may have been put under its heading.
    const std::string_view above = trim(m_passage.between(back(m_first, 1), m_first));
    return above.ends_with(':') && has_pattern(hedge, above);
  }

  bool is_probe() const {
    static const std::string probe = join(embedded_table("logs/layout.toml").list("probes"), "|");
    // CMake prints a trial build's output only when that one was fatal.
    return has_pattern(probe, m_passage.between(back(m_first, k_message_before), m_end)) &&
           !contains(part("before"), "CMake Error") && !contains(part("before"), "is not able to compile");
  }

  Sighting sighting(const RuleOutcome& outcome) {
    const LogLine& line = m_passage.lines()[m_first];
    Sighting result{.outcome = &outcome,
                    .line = line.number,
                    .last_line = m_passage.lines()[m_end - 1].last_number,
                    .shown = line.shown,
                    .is_hedged = m_is_hedged,
                    .is_probe = outcome.probed && is_probe(),
                    .process = line.process};
    result.matched = before(m_passage.messages().substr(m_match.begin, m_match.end - m_match.begin), "\n");
    if (!outcome.look.empty() || outcome.probed) {
      const std::string_view lead = m_passage.between(back(m_first, k_context_before), m_end);
      result.lead = lead.substr(back(lead.size(), k_longest_lead));
    }
    result.fields = std::move(m_match.fields);
    for (auto& [name, value] : result.fields) value.resize(std::min(value.size(), k_longest_field));
    return result;
  }

  const Passage& m_passage;
  PatternMatch m_match;
  size_t m_first;
  size_t m_end;
  bool m_is_hedged = false;
};

// The match that covers the hit, since a neighbouring line may hold the same message.
std::optional<PatternMatch> match_at(const Passage& passage, const std::string& pattern, size_t offset) {
  const size_t index = passage.index_at(offset);
  const size_t end = passage.start(index + 1 + k_message_after);
  for (size_t from = passage.start(back(index, k_message_before)); from <= offset;) {
    std::optional<PatternMatch> match = find_pattern(pattern, passage.messages(), from, end);
    if (!match || match->begin > offset) break;
    if (match->end > offset) return match;
    from = match->end;
  }
  return std::nullopt;
}

void check_patterns(const LogRule& rule) {
  const auto compile = [](const std::string& pattern) { has_pattern(pattern, ""); };
  for (const std::string& pattern : rule.patterns()) {
    compile(pattern);
    const Strings words = required_words(pattern);
    const auto is_short = [](const std::string& word) { return word.size() < WordSieve::k_shortest_word; };
    if (words.empty() || std::ranges::any_of(words, is_short))
      throw InputError(compose("every match of `{}` must hold a run of at least {} fixed letters or digits",
                               pattern, WordSieve::k_shortest_word));
  }
  for (const RuleOutcome& outcome : rule.outcomes()) {
    compile(outcome.to);
    std::ranges::for_each(outcome.on, check_platform_name);
    for (const auto* conditions : {&outcome.when, &outcome.unless, &outcome.details}) {
      for (const RuleCondition& condition : *conditions) compile(condition.pattern);
    }
  }
}

// The lines on which each rule has been tried, with or without an outcome.
using Tried = std::set<std::pair<const LogRule*, size_t>>;

void match_reading(const std::vector<LogLine>& lines, Tried& tried, std::vector<Sighting>& sightings) {
  const Passage passage(lines);
  std::vector<WordHit> hits = rule_sieve().find(passage.messages());
  // A rule's earlier patterns are the more exact ones.
  std::stable_sort(hits.begin(), hits.end(), [](const auto& a, const auto& b) { return a.tag < b.tag; });
  for (const WordHit& hit : hits) {
    const auto& [rule, pattern] = rule_patterns()[hit.tag];
    const LogLine& line = lines[passage.index_at(hit.offset)];
    const auto earlier = tried.lower_bound({rule, line.number});
    const bool shares_number = line.width > line.text.size() + k_longest_field;
    if (!shares_number && earlier != tried.end() && *earlier <= std::pair(rule, line.last_number)) continue;
    std::optional<PatternMatch> match = match_at(passage, *pattern, hit.offset);
    if (!match) continue;
    for (size_t number = line.number; number <= line.last_number; ++number) tried.emplace(rule, number);
    if (std::optional<Sighting> sighting = MatchContext(passage, std::move(*match)).judge(rule->outcomes())) {
      sighting->precedence = hit.tag;
      sightings.push_back(std::move(*sighting));
    }
  }
}

}  // namespace

void check_added_log_rules(const Knowledge& tables) {
  for (const LogRule* rule : tables.log_rules()) {
    try {
      if (!rule->is_built_in()) check_patterns(*rule);
    } catch (const InputError& error) {
      throw InputError(compose("{}: {}", rule->origin(), error.what()));
    }
  }
}

std::vector<WordHit> promising_places(std::string_view text) {
  static const CoarseFilter filter = coarse_filter();
  const char* line_end = nullptr;
  return filter.sieve.find(text, [&](const WordHit& hit) {
    if (hit.tag != k_common_tag) return true;
    if (text.data() + hit.offset < line_end) return false;
    const size_t window = back(hit.offset, k_longest_field);
    const size_t begin = window + (text.substr(window, hit.offset - window).rfind('\n') + 1);
    const std::string_view line = before(text.substr(begin, hit.offset - begin + k_longest_field), "\n");
    line_end = line.data() + line.size();
    return filter.matches_common(with_plain_punctuation(line));
  });
}

std::vector<Sighting> match_rules(std::vector<LogLine> lines) {
  std::vector<Sighting> sightings;
  Tried tried;
  for (const std::vector<LogLine>& reading : readings_of(std::move(lines))) {
    match_reading(reading, tried, sightings);
  }
  return sightings;
}

}  // namespace stackmend
