#include "verify/transcript.h"

#include <gmock/gmock.h>

#include "report/verify_report.h"

namespace stackmend::verify {
namespace {

const Task k_one_value{.shown = {"y"}};
constexpr std::string_view k_opening = "@stackmend ready 1.0\n@stackmend device\n";

TEST(Transcript, IsTheSameHoweverItArrives) {
  const std::string text = std::string(k_opening) +
                           "noise\n@stackmend value cpu int8 1 2 3 -4\r\n@stackmend done\n@stackmend end\n";
  TranscriptReader reader({&k_one_value});
  for (const char c : text) reader.feed({&c, 1});
  EXPECT_TRUE(reader.transcript().has_ended);
  EXPECT_EQ(reader.transcript().other_output, "noise\n");
  EXPECT_THAT(reader.transcript().tasks.at(0).values.at(0).values, testing::ElementsAre(3, -4));
}

TEST(Transcript, ARecordThatDoesNotFitEndsTheRun) {
  for (const char* record : {"done", "end", "ready", "value cpu int8 1 2 3", "value cpu int8 1 -1",
                             "step 1 0 0", "value cpu int8 0 three"}) {
    TranscriptReader reader({&k_one_value});
    EXPECT_EQ(reader.feed(k_opening), OutputStatus::progress);
    EXPECT_EQ(reader.feed("chatter\n"), OutputStatus::nothing_new);
    EXPECT_EQ(reader.feed(std::string("@stackmend ") + record + "\n"), OutputStatus::enough) << record;
  }
}

TEST(VerifyReport, AGpuSlowerThanTheCpuShows) {
  const Verification verification{.runs = {{.framework = "torch", .device = "cpu", .gigaflops = 200},
                                           {.framework = "torch", .device = "cuda", .gigaflops = 50}}};
  Page page(false, 0);
  render_verification(verification, Detail::one_screen, page);
  EXPECT_THAT(page.text(), testing::HasSubstr("4.0 times as SLOW as on the CPU"));
}

}  // namespace
}  // namespace stackmend::verify
