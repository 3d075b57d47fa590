#include "base/task_queue.h"

#include <gtest/gtest.h>

#include <atomic>
#include <stdexcept>
#include <thread>
#include <vector>

namespace stackmend {
namespace {

TEST(ParallelFor, InsideATaskEndsEachCallOnceBeforeItReturns) {
  parallel_for(20, [](size_t) {
    std::vector<std::atomic<int>> calls(50);
    parallel_for(calls.size(), [&](size_t i) {
      parallel_for(3, [&](size_t) {
        std::this_thread::yield();
        ++calls[i];
      });
    });
    for (const std::atomic<int>& each : calls) EXPECT_EQ(each, 3);
  });
}

TEST(ParallelFor, InsideATaskStartsNoThread) {
  std::atomic<unsigned> threads = 0;
  parallel_for(20, [&](size_t) {
    parallel_for(20, [&](size_t) {
      thread_local const void* counted_for = nullptr;
      threads += counted_for != &threads ? 1 : 0;
      counted_for = &threads;
      std::this_thread::sleep_for(std::chrono::microseconds(50));
    });
  });
  EXPECT_LE(threads, std::thread::hardware_concurrency());
}

TEST(ParallelFor, InsideATaskThrowsToItsOwnCaller) {
  std::atomic<int> caught = 0;
  parallel_for(10, [&](size_t) {
    try {
      parallel_for(10, [](size_t i) {
        if (i == 7) throw std::runtime_error("the eighth fails");
      });
    } catch (const std::runtime_error&) {
      ++caught;
    }
  });
  EXPECT_EQ(caught, 10);
}

}  // namespace
}  // namespace stackmend
