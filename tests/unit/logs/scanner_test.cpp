#include <gmock/gmock.h>

#include "logs/log_scanner.h"
#include "logs/required_words.h"
#include "logs/word_sieve.h"

namespace stackmend {
namespace {

using testing::ElementsAre;

TEST(RequiredWords, AreTheLongestThatEveryMatchHolds) {
  EXPECT_THAT(required_words(R"(ld: \w+ Cannot find -l(?P<name>\S+))"), ElementsAre("cannotfindl"));
  EXPECT_THAT(required_words("x(first one|second)y?|third"), ElementsAre("firstone", "second", "third"));
  EXPECT_THAT(required_words("(a long optional part)? colou?r"), ElementsAre("colo"));
  EXPECT_THAT(required_words(R"(word|[a-z\]]+)"), ElementsAre());
}

TEST(WordSieve, FindsWordsAcrossCasePunctuationAndLineBreaks) {
  const WordSieve sieve({{"cannotopen", 7}, {"c1083", 8}});
  const std::string text = std::string(100, ' ') + "x: Can\n  not ‘open’ C1083";
  const std::vector<WordHit> hits = sieve.find(text);
  ASSERT_EQ(hits.size(), 2U);
  EXPECT_EQ(std::pair(hits[0].tag, hits[0].offset), std::pair(size_t{7}, text.find("Can")));
  EXPECT_EQ(std::pair(hits[1].tag, hits[1].offset), std::pair(size_t{8}, text.find("C1083")));
}

TEST(WordSieve, ThinsAFloodButKeepsItsEndAndWhatDiffers) {
  std::string text;
  for (int i = 0; i < 100; ++i)
    text += i == 50 ? "other failure\n" : "step " + std::to_string(i) + " failure\n";
  const std::vector<WordHit> hits = WordSieve({{"failure", 0}}).find(text);
  ASSERT_EQ(hits.size(), 5U);
  EXPECT_EQ(hits[3].offset, text.find("other") + 6);
  EXPECT_EQ(hits[4].offset, text.rfind("failure"));
}

// The second block's edges are where a message is most easily lost, doubled or parted from its traceback.
TEST(LogScanner, FindsAMessageOnceWithItsContextOnEitherSideOfABlocksEdge) {
  const std::string line = "copying a module of the package into the build directory for later\n";
  const std::string failure =
      "  File \"/x/site-packages/pkg/a.py\", line 1, in <module>\n    import b\n"
      "ImportError: libfoo.so.1: cannot open\n shared object file\n";
  std::string filler;
  while (filler.size() < (3U << 20)) filler += line;
  for (size_t lines = 31'900; lines < 32'500; lines += 37) {
    const LogFacts facts =
        scan_log(filler.substr(0, lines * line.size()) + failure + filler.substr(0, 1U << 20));
    ASSERT_EQ(facts.sightings.size(), 1U) << lines;
    EXPECT_EQ(facts.sightings[0].line, lines + 3);
    EXPECT_EQ(facts.sightings[0].field("package"), "pkg");
  }
}

TEST(LogScanner, CountsLinesWithOrWithoutALastLineFeed) {
  EXPECT_EQ(scan_log("").line_count, 0U);
  EXPECT_EQ(scan_log("a\nb").line_count, 2U);
  EXPECT_EQ(scan_log(std::string(3'000'000, '\n')).line_count, 3'000'000U);
}

}  // namespace
}  // namespace stackmend
