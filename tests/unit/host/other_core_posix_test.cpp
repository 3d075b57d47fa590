#include <gmock/gmock.h>

#include "base/other_core.h"
#include "host/this_process.h"

#ifdef __linux__
#include <sched.h>

namespace stackmend {
namespace {

// What the thread starts inherits its cores, and a cluster's scheduler may have allowed only one.
TEST(OtherCore, AThreadThatLeavesACoreKeepsThoseItWasAllowed) {
  prepare_process();
  for (const bool is_pinned : {false, true}) {
    std::thread([&] {
      cpu_set_t before;
      ASSERT_EQ(::sched_getaffinity(0, sizeof before, &before), 0);
      if (is_pinned) {
        CPU_ZERO(&before);
        CPU_SET(core_control.current(), &before);
        ASSERT_EQ(::sched_setaffinity(0, sizeof before, &before), 0);
      }
      core_control.leave(core_control.current());
      cpu_set_t after;
      ASSERT_EQ(::sched_getaffinity(0, sizeof after, &after), 0);
      EXPECT_TRUE(CPU_EQUAL(&before, &after));
    }).join();
  }
}

}  // namespace
}  // namespace stackmend
#endif
