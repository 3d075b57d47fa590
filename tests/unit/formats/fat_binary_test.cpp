#include "formats/fat_binary.h"

#include <gtest/gtest.h>

#include <cstring>

namespace stackmend {
namespace {

void put(std::string& bytes, size_t offset, uint64_t value, size_t size) {
  std::memcpy(&bytes[offset], &value, size);
}

std::string entry(uint16_t kind, uint32_t capability, uint64_t flags = 0,
                  const std::string& payload = "12345678") {
  std::string bytes(64, '\0');
  put(bytes, 0, kind, 2);
  put(bytes, 4, bytes.size(), 4);
  put(bytes, 8, payload.size(), 8);
  put(bytes, 24, 7, 2);
  put(bytes, 26, 8, 2);
  put(bytes, 28, capability, 4);
  put(bytes, 40, flags, 8);
  return bytes + payload;
}

std::string container(const std::string& entries) {
  std::string bytes(16, '\0');
  put(bytes, 0, 0xba55ed50, 4);
  put(bytes, 6, bytes.size(), 2);
  put(bytes, 8, entries.size(), 8);
  return bytes + entries;
}

FatBinaryWalk walked(const std::string& section) {
  FatBinaryWalk walk;
  walk.advance(section, SIZE_MAX);
  return walk;
}

TEST(FatBinary, GathersTheTargetsOfPaddedContainers) {
  const FatBinaryWalk walk = walked(
      container(entry(2, 75) + entry(1, 80)) + std::string(24, '\0') +
      container(entry(2, 90, 1 << 20) + entry(2, 100, 1 << 21) + entry(8, 120)) + std::string(8, '\0'));
  EXPECT_EQ(walk.state, FatBinaryWalk::State::finished);
  EXPECT_EQ(list_targets(walk.targets), "sm_75 sm_90a sm_100f compute_80");
  EXPECT_EQ(walk.newest_ptx, Version::parse("8.7"));
}

TEST(FatBinary, ReadsTheToolkitFromTheFirstCubin) {
  EXPECT_EQ(walked(container(entry(2, 75, 0, "Cuda compilation tools, release 12.8, V12.8.61"))).toolkit,
            Version::parse("12.8"));
}

TEST(FatBinary, StopsBetweenContainersAndGoesOn) {
  const std::string section = container(entry(2, 75) + entry(2, 80)) + container(entry(2, 90));
  FatBinaryWalk walk;
  walk.advance(section, 1);
  EXPECT_EQ(walk.state, FatBinaryWalk::State::unfinished);
  EXPECT_EQ(list_targets(walk.targets), "sm_75 sm_80");
  walk.advance(section, 1);
  EXPECT_EQ(walk.state, FatBinaryWalk::State::finished);
  EXPECT_EQ(list_targets(walk.targets), "sm_75 sm_80 sm_90");
}

TEST(FatBinary, EveryCutIsDamage) {
  const std::string whole = container(entry(2, 75) + entry(1, 80));
  for (size_t size = 1; size < whole.size(); ++size) {
    EXPECT_EQ(walked(whole.substr(0, size)).state, FatBinaryWalk::State::damaged) << size;
  }
}

TEST(FatBinary, SizesThatLoopOrOverflowAreDamage) {
  for (const auto& [offset, value] :
       {std::pair<size_t, uint64_t>{16 + 4, 0}, {16 + 8, UINT64_MAX - 63}, {8, UINT64_MAX}, {16 + 28, 5}}) {
    std::string section = container(entry(2, 75));
    put(section, offset, value, 8);
    EXPECT_EQ(walked(section).state, FatBinaryWalk::State::damaged) << offset;
  }
  EXPECT_EQ(walked(std::string(4096, '\0')).state, FatBinaryWalk::State::damaged);
}

}  // namespace
}  // namespace stackmend
