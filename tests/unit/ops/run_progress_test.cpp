#include "ops/run/run_progress.h"

#include <gtest/gtest.h>

namespace stackmend {
namespace {

RunMark mark_for(TracebackFault fault) {
  fault.own_frames = {{.line = 1}};
  return mark_of({.traceback = std::move(fault)});
}

TEST(RunProgress, AModuleThatIsGoneIsNoFurtherThanOneThatFails) {
  const RunMark failing = mark_for({.is_in_import = true});
  EXPECT_EQ(advance_between(failing, mark_for({.lacks_module = true})), Advance::level);
  EXPECT_EQ(advance_between(failing, mark_for({})), Advance::further);
}

}  // namespace
}  // namespace stackmend
