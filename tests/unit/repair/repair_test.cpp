#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "host/scratch_directory.h"
#include "repair/activation.h"
#include "repair/conda_answers.h"
#include "repair/file_list.h"

namespace stackmend {
namespace {

using testing::ElementsAre;

TEST(FileList, KeepsEveryByteOfAPath) {
  const FileRow row{
      .path = "lib/a\tb\n%41\xFF",
      .slot = 7,
      .before = {.kind = FileFacts::Kind::link, .mode = 0777, .written = -5, .link_target = "../%"}};
  const FileRow read = parse_file_rows(format_file_rows({row})).value().at(0);
  EXPECT_EQ(read.path, row.path);
  EXPECT_EQ(read.before.link_target, "../%");
  EXPECT_EQ(read.before.mode, 0777U);
  EXPECT_EQ(read.before.written, -5);
}

TEST(FileList, RefusesAPathOutsideTheEnvironment) {
  for (const char* path : {"/etc/passwd", "lib/../../x", "..", ""})
    EXPECT_FALSE(parse_file_rows(format_file_rows({{.path = path}}))) << path;
}

TEST(Secrets, AreHiddenInTheUrlOfACondaPackage) {
  EXPECT_EQ(without_secrets("https://me:p@ss@host.example/a@b"), "https://****@host.example/a@b");
  EXPECT_EQ(without_secrets("https://me:p@ss/word@host"), "https://****");
  EXPECT_EQ(without_secrets("https://host/t/tk-1/channel/x.conda"), "https://host/t/****/channel/x.conda");
}

Strings summaries_in(const CondaSolution& solution) {
  Strings summaries;
  for (const PackageChange& change : solution.changes)
    summaries.push_back(change.summary() + " " + std::to_string(change.file.size.value_or(0)));
  return summaries;
}

TEST(CondaAnswers, CondaNamesItsDownloadsApartFromItsLinks) {
  const CondaSolution solution = parse_conda_solution(R"({"success": true, "actions": {
      "FETCH": [{"name": "a", "version": "1", "build": "h0", "size": 27, "url": "https://c/x/noarch/a-1-h0.conda"}],
      "LINK": [{"name": "a", "version": "1", "build_string": "h0"}, {"name": "b", "version": "3", "build_string": "0"}],
      "UNLINK": [{"name": "a", "version": "2", "build_string": "h0"}, {"name": "c", "version": "4", "build_string": "0"}]}})");
  EXPECT_THAT(summaries_in(solution),
              ElementsAre("remove c 4 0", "install a 1 in place of 2 27", "install b 3 0"));
}

TEST(CondaAnswers, NoSolutionIsToldFromNoAnswer) {
  using Outcome = CondaSolution::Outcome;
  EXPECT_EQ(parse_conda_solution(R"({"solver_problems": ["x"], "success": false})").outcome,
            Outcome::unsolvable);
  EXPECT_EQ(parse_conda_solution(R"({"exception_name": "PackagesNotFoundError"})").outcome,
            Outcome::unsolvable);
  EXPECT_EQ(parse_conda_solution(R"({"exception_name": "CondaHTTPError"})").outcome, Outcome::failed);
  EXPECT_EQ(parse_conda_solution("Segmentation fault").outcome, Outcome::failed);
}

#ifndef _WIN32
// The list after a real shell has run a snippet that was made for `from` and `to`, starting with `later`.
std::string list_after_activation(const std::string& from, const std::string& to, const std::string& later) {
  const ScratchDirectory prefix;
  make_directories(prefix.path() + "/conda-meta");
  const std::vector<SetVariable> changes = {{"SOME_PATH", to}};
  Activation(prefix.path(), changes, {{"SOME_PATH", from}}).write();
  const ProcessVariables now =
      Activation(prefix.path(), changes, {{"SOME_PATH", later}}).variables_afterwards();
  return now.contains("SOME_PATH") ? now.at("SOME_PATH") : "unset";
}

TEST(Activation, ChangesOnlyTheEntriesInQuestion) {
  EXPECT_EQ(list_after_activation("/old:/a", "/a", "/new:/old:/old:/older"), "/new:/older");
  EXPECT_EQ(list_after_activation("/old:/a", "/a", "/old"), "unset");
  EXPECT_EQ(list_after_activation("/a", "/it's $x:/a", "/b"), "/it's $x:/b");
  EXPECT_EQ(list_after_activation("/a", "/a:/z", "/z:/b"), "/b:/z");
  EXPECT_EQ(list_after_activation("/a:/b", "/b:/a:/b", "/a:/b"), "/b:/a");
  EXPECT_EQ(list_after_activation("", "/a", ""), "/a");
}
#endif

}  // namespace
}  // namespace stackmend
