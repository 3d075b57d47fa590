#include <gmock/gmock.h>

#include <thread>

#include "base/memo.h"
#include "base/name_set.h"
#include "base/task_queue.h"

namespace stackmend {
namespace {

TEST(NameSet, HoldsWholeNamesOnce) {
  const std::vector<std::string_view> names = {"util", "_util", "utils", "util"};
  const NameSet set(names);
  EXPECT_THAT(set.sorted(), testing::ElementsAre("_util", "util", "utils"));
  EXPECT_TRUE(set.contains("utils"));
  EXPECT_EQ(set.size(), 3U);
  for (const std::string_view other : {"", "uti", "til", "_utils"})
    EXPECT_FALSE(set.contains(other)) << other;
  EXPECT_FALSE(NameSet().contains("util"));
}

TEST(Memo, ComputesEachValueOnceWhileItGrowsAmongThreads) {
  const Memo<size_t> memo;
  std::atomic<int> computed = 0;
  parallel_for(12'000, [&](size_t i) {
    const size_t key = i / 4;
    EXPECT_EQ(memo.get(std::to_string(key), [&] { return ++computed, key; }), key);
  });
  EXPECT_EQ(computed, 3000);
}

TEST(NumberedMemo, ComputesEachValueOnceAmongThreads) {
  const NumberedMemo<size_t> memo;
  std::atomic<int> computed = 0;
  parallel_for(4000, [&](size_t i) {
    const auto compute = [&] { return ++computed, i % 1000; };
    EXPECT_EQ(memo.get(static_cast<uint32_t>(i % 1000), compute), i % 1000);
  });
  EXPECT_EQ(computed, 1000);
}

TEST(Lazy, AThreadThatWaitedTakesOverFromOneThatFailed) {
  const Lazy<int> lazy;
  std::atomic<int> tries = 0;
  std::atomic<int> sum = 0;
  const auto compute = [&] {
    const int number = ++tries;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    return number > 1 ? 7 : throw std::runtime_error("the first fails");
  };
  parallel_for(4, [&](size_t) {
    try {
      sum += lazy.get(compute);
    } catch (const std::runtime_error&) {
      sum += 100;
    }
  });
  EXPECT_EQ(tries, 2);
  EXPECT_EQ(sum, 121);
}

}  // namespace
}  // namespace stackmend
