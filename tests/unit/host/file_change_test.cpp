#include "host/file_change.h"

#include <gmock/gmock.h>

#include "host/disk_view.h"
#include "host/file_lock.h"
#include "host/scratch_directory.h"

namespace stackmend {
namespace {

TEST(HostFiles, LongAndJapaneseNamesAreWrittenListedMappedAndRemoved) {
  const ScratchDirectory scratch;
  const std::string directory = scratch.path() + "/" + std::string(200, 'a') + "/" + std::string(200, 'b');
  make_directories(directory);
  write_whole_file(directory + "/環境 1", "text", 0444);
  const DiskView disk;
  EXPECT_THAT(names_in(directory), testing::ElementsAre("環境 1"));
  EXPECT_EQ(disk.list(directory)->front().kind, FileKind::file);
  EXPECT_EQ(disk.map(directory + "/環境 1")->bytes, "text");
  EXPECT_FALSE(disk.list(directory + "/環境 1"));
  EXPECT_FALSE(disk.read(directory));
  remove_tree(scratch.path());
  EXPECT_EQ(disk.status(scratch.path()).kind, FileKind::absent);
}

TEST(HostFiles, AUsedBufferGetsEachFileWhole) {
  const ScratchDirectory scratch;
  const std::string file = scratch.path() + "/file";
  const DiskView disk;
  for (const size_t size : {0, 1, 511, 512, 999, 1000, 1001, 5000}) {
    std::string buffer(1000, 'x');
    write_whole_file(file, std::string(size, 'a'));
    EXPECT_EQ(disk.read_into(file, buffer), std::string(size, 'a')) << size;
    EXPECT_FALSE(disk.read_into(scratch.path(), buffer));
  }
}

TEST(HostFiles, ReplacingAFileLeavesItsOtherNamesAlone) {
  const ScratchDirectory scratch;
  const std::string file = scratch.path() + "/file";
  write_whole_file(file, "old");
  ASSERT_TRUE(try_hard_link(file, file + ".link"));
  EXPECT_EQ(facts_of(file).number, facts_of(file + ".link").number);
  copy_whole_file(file, file + ".copy");
  EXPECT_EQ(facts_of(file).written, facts_of(file + ".copy").written);
  write_whole_file(file, "new");
  EXPECT_EQ(DiskView().read(file + ".link"), "old");
  move_file(file + ".link", file);
  EXPECT_EQ(DiskView().read(file), "old");
  EXPECT_THAT(names_in(scratch.path()), testing::ElementsAre("file", "file.copy"));
}

TEST(HostFiles, ALockHasOneHolder) {
  const ScratchDirectory scratch;
  const FileLock first(scratch.path() + "/lock");
  const FileLock second(scratch.path() + "/lock");
  EXPECT_TRUE(first.try_take());
  EXPECT_FALSE(second.try_take());
  first.release();
  EXPECT_TRUE(second.try_take());
}

}  // namespace
}  // namespace stackmend
