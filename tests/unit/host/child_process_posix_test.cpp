#include <gtest/gtest.h>

#include "host/child_process.h"

namespace stackmend {
namespace {

ChildRequest script(const std::string& text) {
  return {.arguments = {"sh", "-c", text}, .variables = {{"PATH", "/usr/bin:/bin"}, {"WORD", "given"}}};
}

TEST(ChildProcess, SeesOnlyTheGivenVariablesAndDirectory) {
  ChildRequest request = script("echo $WORD $HOME; pwd >&2; exit 3");
  request.working_directory = "/";
  const ChildResult result = run_child(request);
  EXPECT_EQ(result.output, "given\n");
  EXPECT_EQ(result.errors, "/\n");
  EXPECT_EQ(result.end.describe(), "exited with status 3");
}

TEST(ChildProcess, NamesTheSignalOrWhyItDidNotStart) {
  EXPECT_EQ(run_child(script("kill -TERM $$")).end.describe(), "was killed by SIGTERM");
  EXPECT_EQ(run_child({.arguments = {"no-such-program"}}).end.describe(),
            "could not be started: No such file or directory");
}

TEST(ChildProcess, EndlessOutputIsBoundedAndStopped) {
  ChildRequest request = script("echo first; yes");
  request.time_limit = std::chrono::milliseconds(1000);
  request.output_limit = 100;
  const ChildResult result = run_child(request);
  EXPECT_EQ(result.end.kind, ChildEnd::Kind::timed_out);
  EXPECT_TRUE(result.truncated);
  EXPECT_TRUE(result.output.starts_with("first\n"));
  EXPECT_EQ(result.output.size(), 101U);
}

TEST(ChildProcess, DoesNotWaitForABackgroundJob) {
  const ChildResult result = run_child(script("sleep 600 & echo done"));
  EXPECT_TRUE(result.end.succeeded());
  EXPECT_EQ(result.output, "done\n");
}

}  // namespace
}  // namespace stackmend
