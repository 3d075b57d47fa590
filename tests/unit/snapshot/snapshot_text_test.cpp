// Both passes over a snapshot's answers go by blocks, so each sign is tried at every offset.
#include <gtest/gtest.h>

#include "snapshot/mask.h"
#include "snapshot/snapshot_answers.h"

namespace stackmend {
namespace {

constexpr size_t k_offsets = 200;

std::string placed(size_t at, const std::string& sign) {
  return std::string(at, '-') + sign + std::string(k_offsets - 1 - at, '-');
}

TEST(SnapshotText, AnAnswerIsReadAsItWasWritten) {
  const auto as_it_is = [](std::string_view piece) { return std::string(piece); };
  for (const std::string& sign : Strings{"", "\t\n", "\"\\", "\x1f", "\xc3\xa4", std::string(130, '\n')}) {
    std::vector<FileAnswers> files;
    for (size_t at = 0; at < k_offsets; ++at)
      files.push_back({"/file", {{"inside", placed(at, sign)}, {"last", std::string(at, '-') + sign}}});
    const std::vector<FileAnswers> read = parse_answers("{" + join(answers_text(files, as_it_is), "") + "}");
    ASSERT_EQ(read.size(), files.size());
    for (size_t at = 0; at < k_offsets; ++at) EXPECT_EQ(read[at].answers, files[at].answers) << at;
  }
}

TEST(SnapshotText, ANameIsMaskedWhereverItStands) {
  Snapshot snapshot;
  for (size_t at = 0; at < k_offsets; ++at)
    snapshot.files.push_back({"/folder", {{"listing", placed(at, "bOb")}}});
  mask_snapshot(snapshot, {.users = {"Bob"}}, {});
  for (size_t at = 0; at < k_offsets; ++at)
    EXPECT_EQ(snapshot.files[at].answers["listing"], placed(at, "USER"));
}

}  // namespace
}  // namespace stackmend
