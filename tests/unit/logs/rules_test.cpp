#include <gtest/gtest.h>

#include "knowledge/codes.h"
#include "logs/log_scanner.h"
#include "logs/required_words.h"
#include "logs/word_sieve.h"
#include "logs/wording.h"

namespace stackmend {
namespace {

std::vector<Verdict> all_verdicts() {
  std::vector<Verdict> verdicts;
  for (const LogRule& text : log_rules()) {
    const Table* rule = &text.table();
    verdicts.emplace_back(*rule);
    for (const Table& special : rule->rows("case")) verdicts.emplace_back(*rule, &special);
  }
  return verdicts;
}

std::string plain(const std::string& sample) {
  std::string text;
  for (const LogLine& line : clean_lines(sample)) text += line.text + "\n";
  return text;
}

TEST(LogRules, EveryPatternHasAWordForTheSieveAndASample) {
  for (const LogRule& text : log_rules()) {
    const Table* rule = &text.table();
    EXPECT_EQ(text.patterns(), rule->list("match"));
    Strings samples = rule->list("sample");
    for (const Table& special : rule->rows("case")) samples.push_back(special.text("sample"));
    for (const std::string& pattern : rule->list("match")) {
      const Strings words = required_words(expand_phrases(pattern));
      EXPECT_FALSE(words.empty()) << pattern;
      for (const std::string& word : words) EXPECT_GE(word.size(), WordSieve::k_shortest_word) << pattern;
      const auto is_matched = [&](const std::string& sample) { return has_pattern(pattern, plain(sample)); };
      EXPECT_TRUE(std::any_of(samples.begin(), samples.end(), is_matched)) << "no sample for " << pattern;
    }
  }
}

TEST(LogRules, EverySampleGetsItsOwnVerdictInFullWords) {
  for (const Verdict& verdict : all_verdicts()) {
    EXPECT_FALSE(verdict.row().list("sample").empty()) << verdict.rule().text("match");
    for (const std::string& sample : verdict.row().list("sample")) {
      std::vector<Sighting> seen = scan_log(sample).sightings;
      std::erase_if(seen, [&](const Sighting& each) { return &each.verdict.rule() != &verdict.rule(); });
      EXPECT_EQ(seen.empty(), verdict.flag("ignore")) << sample;
      if (seen.empty()) continue;
      EXPECT_EQ(&seen[0].verdict.row(), &verdict.row())
          << sample << "\ngot " << seen[0].verdict.text("summary");
      if (verdict.rule().has("role")) continue;
      const Finding finding = word_finding(seen[0], Severity::error).finding;
      EXPECT_NE(finding.subject, "") << sample;
      EXPECT_NE(finding.summary, "") << sample;
    }
  }
}

TEST(LogRules, UseOnlyKnownKeysCodesAndValues) {
  Strings codes = {""};
  for (const FindingCode& code : finding_codes()) codes.push_back(code.name);
  for (const Verdict& verdict : all_verdicts()) {
    SCOPED_TRACE(verdict.text("sample"));
    EXPECT_NE(verdict.text("source"), "");
    EXPECT_NE(verdict.text("code").empty(), verdict.text("role").empty());
    EXPECT_TRUE(includes(codes, verdict.text("code")));
    for (const std::string& code : verdict.list("explains"))
      EXPECT_TRUE(code == "failure" || includes(codes, code));
    EXPECT_TRUE(is_one_of(verdict.text("severity"), {"", "warning", "note"}));
    EXPECT_TRUE(is_one_of(verdict.text("rank"), {"", "root", "specific", "generic", "symptom"}));
    EXPECT_TRUE(is_one_of(verdict.text("confidence"), {"", "proven", "likely", "possible"}));
    EXPECT_TRUE(is_one_of(verdict.text("look"), {"", "header", "library", "link-library", "program"}));
    for (const auto& [key, value] : verdict.row().values) {
      EXPECT_TRUE(
          is_one_of(key, {"source",  "match",   "sample", "code",       "severity", "rank",    "confidence",
                          "subject", "summary", "fix",    "candidates", "settle",   "command", "explains",
                          "lasting", "soft",    "probed", "look",       "wanted",   "ignore",  "role",
                          "tool",    "file",    "named",  "from",       "to"}))
          << key;
    }
  }
}

TEST(LogRules, EveryConditionCompiles) {
  for (const Verdict& verdict : all_verdicts()) {
    for (const std::string_view key : {"when", "unless", "details"}) {
      for (const Table& conditions : verdict.row().rows(key)) {
        for (const auto& [part, patterns] : conditions.values) {
          for (const std::string& pattern : patterns)
            EXPECT_NO_THROW(has_pattern(pattern, "text")) << pattern;
        }
      }
    }
  }
}

TEST(LogRules, EveryCodeHasARule) {
  // What is said where no rule knows the message, and what only a journal shows.
  Strings shown = {"import-failed", "unfinished-repair"};
  for (const Verdict& verdict : all_verdicts()) add_once(shown, verdict.text("code"));
  for (const FindingCode& code : finding_codes()) EXPECT_TRUE(includes(shown, code.name)) << code.name;
}

}  // namespace
}  // namespace stackmend
