#include <gmock/gmock.h>

#include "host/child_process.h"
#include "host/scratch_directory.h"
#include "host/this_process.h"
#include "host/watched_command.h"

namespace stackmend {
namespace {

ChildRequest batch_file(const ScratchDirectory& directory, const std::string& text) {
  directory.write("a b.bat", "@echo off\r\n" + text + "\r\n");
  return {.arguments = {directory.path() + "/a b"},
          .variables = {{"PATH", process_variables()["PATH"]}, {"WORD", "given"}},
          .time_limit = std::chrono::minutes(1)};
}

TEST(ChildProcess, SeesOnlyTheGivenVariablesAndDirectory) {
  const ScratchDirectory directory;
  ChildRequest request = batch_file(directory, "echo %WORD%%APPDATA%\r\necho %CD%>&2\r\nexit 3");
  request.working_directory = "/C:";
  const ChildResult result = run_child(request);
  EXPECT_EQ(result.output, "given\r\n");
  EXPECT_EQ(result.errors, "C:\\\r\n");
  EXPECT_EQ(result.end.describe(), "exited with status 3");
}

TEST(ChildProcess, AnArgumentOfABatchFileIsNoCommand) {
  const ScratchDirectory directory;
  ChildRequest request = batch_file(directory, "echo %1");
  request.arguments.emplace_back("a&echo b");
  EXPECT_EQ(run_child(request).output, "\"a&echo b\"\r\n");
}

TEST(ChildProcess, NamesTheCrashOrWhyItDidNotStart) {
  const ScratchDirectory directory;
  EXPECT_TRUE(is_crash(run_child(batch_file(directory, "exit -1073741819")).end));
  EXPECT_EQ(run_child({.arguments = {"no-such-program"}}).end.describe(),
            "could not be started: No such file or directory");
}

TEST(ChildProcess, AnEndlessOneIsStopped) {
  const ScratchDirectory directory;
  ChildRequest request = batch_file(directory, ":again\r\ngoto again");
  request.time_limit = std::chrono::milliseconds(300);
  EXPECT_EQ(run_child(request).end.kind, ChildEnd::Kind::timed_out);
}

}  // namespace
}  // namespace stackmend
