#include <gtest/gtest.h>

#include "knowledge/codes.h"
#include "knowledge/embedded.h"
#include "knowledge/knowledge.h"
#include "logs/log_platform.h"
#include "logs/log_scanner.h"
#include "logs/matcher.h"
#include "logs/needs.h"
#include "logs/required_words.h"
#include "logs/word_sieve.h"
#include "logs/wording.h"

namespace stackmend {
namespace {

std::vector<const RuleOutcome*> all_outcomes() {
  std::vector<const RuleOutcome*> outcomes;
  for (const LogRule& rule : built_in_log_rules()) {
    for (const RuleOutcome& outcome : rule.outcomes()) outcomes.push_back(&outcome);
  }
  return outcomes;
}

std::string plain(const std::string& sample) {
  std::string text;
  for (const LogLine& line : clean_lines(sample)) text += line.text + "\n";
  return text;
}

TEST(LogRules, EveryPatternHasAWordForTheSieveAndASample) {
  for (const LogRule& rule : built_in_log_rules()) {
    Strings samples;
    for (const RuleOutcome& outcome : rule.outcomes())
      samples.insert(samples.end(), outcome.sample.begin(), outcome.sample.end());
    for (const std::string& pattern : rule.patterns()) {
      const Strings words = required_words(pattern);
      EXPECT_FALSE(words.empty()) << pattern;
      for (const std::string& word : words) EXPECT_GE(word.size(), WordSieve::k_shortest_word) << pattern;
      const auto is_matched = [&](const std::string& sample) { return has_pattern(pattern, plain(sample)); };
      EXPECT_TRUE(std::any_of(samples.begin(), samples.end(), is_matched)) << "no sample for " << pattern;
    }
  }
}

void expect_sample_to_show(const LogRule& rule, const RuleOutcome& outcome, const std::string& sample) {
  SCOPED_TRACE(sample);
  std::vector<Sighting> seen = scan_log(sample).sightings;
  look_up_changes(built_in_history(), seen);
  std::erase_if(seen, [&](const Sighting& each) {
    return std::ranges::none_of(rule.outcomes(),
                                [&](const RuleOutcome& own) { return &own == each.outcome; });
  });
  EXPECT_EQ(seen.empty(), outcome.ignore);
  if (seen.empty()) return;
  choose_platform_cases(seen, clean_lines(sample), nullptr);
  EXPECT_EQ(seen[0].outcome, &outcome) << "got " << join(seen[0].outcome->summary, " or ");
  if (outcome.role != RuleOutcome::Role::fault) return;
  const Finding finding = word_finding(seen[0], Severity::error).finding;
  EXPECT_NE(finding.subject, "");
  EXPECT_NE(finding.summary, "");
}

TEST(LogRules, EverySampleGetsItsOwnOutcomeInFullWords) {
  for (const LogRule& rule : built_in_log_rules()) {
    for (const RuleOutcome& outcome : rule.outcomes()) {
      EXPECT_FALSE(outcome.sample.empty() || outcome.source.empty()) << rule.patterns().front();
      for (const std::string& sample : outcome.sample) expect_sample_to_show(rule, outcome, sample);
    }
  }
}

// The built-in rules are cut from their files without the parser, and a user's are not.
TEST(LogRules, ReadAsAUsersWouldAndEveryPatternCompiles) {
  Knowledge tables;
  for (const EmbeddedFile& file : embedded_files()) {
    if (file.name.starts_with("logs/rules/")) tables.extend(file.contents, file.name);
  }
  EXPECT_NO_THROW(check_added_log_rules(tables));
  const Rows<LogRule> rules = tables.log_rules();
  const size_t count = built_in_log_rules().size();
  ASSERT_EQ(rules.size(), 2 * count);
  for (size_t i = 0; i < count; ++i) EXPECT_EQ(rules[i]->patterns(), rules[count + i]->patterns());
}

TEST(LogRules, EscapesAndClassesAreNoPartOfARequiredWord) {
  for (const char* start : {"\\x41", "\\x{41}", "\\101", "\\0", "\\pL", "[]x]", "[^]x]", "[[:alpha:]x]"})
    EXPECT_EQ(required_words(std::string(start) + "frobnicated"), Strings{"frobnicated"}) << start;
}

// A report for others shows a rule's fields whole if they are names, so no field may reach beyond its
// message.
TEST(LogRules, NoFieldTakesASecretFromBesideItsMessage) {
  const std::string secret = "zq8wkx3vb";
  const std::pair<std::string, std::string> surroundings[] = {{"", " " + secret},
                                                              {"", " " + secret + " /tmp/a.dll"},
                                                              {"", " " + secret + " f(int)"},
                                                              {"", "\n" + secret + "\n"},
                                                              {secret + "\n", ""},
                                                              {"/tmp/a " + secret + " | ", ""}};
  for (const RuleOutcome* outcome : all_outcomes()) {
    for (const std::string& sample : outcome->sample) {
      for (const auto& [head, tail] : surroundings) {
        for (Sighting& seen : scan_log(head + sample + tail).sightings) {
          if (seen.outcome->role != RuleOutcome::Role::fault) continue;
          seen.audience = Audience::others;
          const Finding finding = word_finding(seen, Severity::error).finding;
          const std::string shown = finding.subject + finding.summary + finding.evidence[0].excerpt +
                                    finding.remedies.back().summary;
          EXPECT_FALSE(contains(shown, secret)) << head << sample << tail << "\n" << finding.summary;
        }
      }
    }
  }
}

TEST(LogRules, EveryCodeHasARule) {
  // What is said where no rule knows the message, and what only a journal or the source shows.
  Strings shown = {"import-failed", "unfinished-repair", "syntax-error"};
  for (const RuleOutcome* outcome : all_outcomes()) {
    if (outcome->code) add_once(shown, name_of(*outcome->code));
  }
  for (const FindingCode& code : finding_codes()) EXPECT_TRUE(includes(shown, code.name)) << code.name;
}

}  // namespace
}  // namespace stackmend
