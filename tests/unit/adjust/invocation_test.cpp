#include "adjust/invocation.h"

#include <gtest/gtest.h>

namespace stackmend::adjust {
namespace {

// An empty entry would stand for the working directory.
TEST(Invocation, AListOfFoldersGetsNoEmptyEntryAndNoSecondCopy) {
  Invocation invocation;
  invocation.append_folder("PATH", "/b");
  EXPECT_EQ(invocation.variable("PATH"), "/b");
  invocation.append_folder("PATH", "/c");
  invocation.prepend_folder("PATH", "/a");
  invocation.append_folder("PATH", "/b");
  EXPECT_EQ(invocation.variable("PATH"), "/a:/b:/c");
}

}  // namespace
}  // namespace stackmend::adjust
