#include "adjust/invocation.h"

#include <gtest/gtest.h>

namespace stackmend::adjust {
namespace {

// An empty entry would stand for the working directory.
TEST(Invocation, AListOfDirectoriesGetsNoEmptyEntryAndNoSecondCopy) {
  Invocation invocation;
  invocation.append_directory("PATH", "/b");
  EXPECT_EQ(invocation.variable("PATH"), "/b");
  invocation.append_directory("PATH", "/c");
  invocation.prepend_directory("PATH", "/a");
  invocation.append_directory("PATH", "/b");
  EXPECT_EQ(invocation.variable("PATH"), "/a:/b:/c");
}

}  // namespace
}  // namespace stackmend::adjust
