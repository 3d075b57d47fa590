#include "base/text.h"

#include <gmock/gmock.h>

#include <climits>

#include "base/encoding.h"
#include "base/path.h"
#include "base/spelling.h"
#include "base/text_rows.h"

namespace stackmend {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;

TEST(Text, GlobsMatchAsInAShell) {
  EXPECT_TRUE(matches_glob("libcudnn.so.*[0-9]", "libcudnn.so.9"));
  EXPECT_FALSE(matches_glob("libcudnn.so.*[0-9]", "libcudnn.so.9.bak"));
  EXPECT_TRUE(matches_glob("python3.?*", "python3.11"));
  EXPECT_FALSE(matches_glob("a*b", "ab.c"));
}

TEST(Text, LongListsAreCounted) {
  EXPECT_EQ(list_some({"a", "b"}), "a and b");
  EXPECT_EQ(list_some({"a", "b", "c", "d", "e"}), "a, b, c and 2 more");
}

TEST(Spelling, ANameMadePrivateComesFirst) {
  EXPECT_THAT(near_names("util", {"until", "_util", "core"}), ElementsAre("_util", "until"));
  EXPECT_THAT(near_names("cud", {"cuda", "bin"}), ElementsAre("cuda"));
  EXPECT_THAT(near_names("os", {"io"}), ElementsAre());
}

TEST(Encoding, MarksAndUtf16GiveTheCleanText) {
  EXPECT_EQ(decode_text("\xEF\xBB\xBFhome"), "home");
  EXPECT_EQ(decode_text("\xFF\xFEh\0\x3E\x20"s), "h\u203E");
  EXPECT_EQ(decode_text("a\rb\r"), "a\nb\n");
  EXPECT_EQ(decode_text("\0h\0i"s), "hi");
  EXPECT_EQ(decode_text("\xFF\xFE\x3D\xD8\x00\xDE"s), "\U0001F600");
}

TEST(Encoding, NothingPrintableSteersATerminal) {
  EXPECT_EQ(printable("a\x1b[2Jb\r"), "a\\x1b[2Jb\\x0d");
  EXPECT_EQ(printable("caf\xE9 \xC2\x9B"), "caf\\xe9 \\xc2\\x9b");
  EXPECT_EQ(printable("日本語"), "日本語");
}

TEST(Path, IsHandledAsText) {
  EXPECT_EQ(normal_path("/a/b/../c//./d"), "/a/c/d");
  EXPECT_EQ(normal_path("/../a"), "/a");
  EXPECT_FALSE(is_inside("/usr/lib64", "/usr/lib"));
  EXPECT_EQ(relative_path("/env/lib/x.so", "/env"), "lib/x.so");
  EXPECT_TRUE(is_shared_library_name("libz.so.1.2"));
  EXPECT_FALSE(is_shared_library_name("libz.so.1-gdb.py"));
}

TEST(Text, LineEndsAreCounted) {
  EXPECT_EQ(count_line_ends(""), 0U);
  EXPECT_EQ(count_line_ends("\na\r\n\nb"), 3U);
}

TEST(Text, ARowKeepsTabsAndLinesWithinItsFields) {
  const std::string field = "a\tb\n" + std::string(20, 'c') + "\t";
  std::string rows;
  add_row(rows, {"key", "", LLONG_MIN, field, 0, ""});
  add_row(rows, {"", 0});
  ASSERT_EQ(text_rows(rows).size(), 2U);
  EXPECT_EQ(text_rows(rows)[0].number(2), LLONG_MIN);
  EXPECT_EQ(text_rows(rows)[0].text(3), field);
  EXPECT_EQ(std::ranges::count(rows, '\t'), 3);
}

}  // namespace
}  // namespace stackmend
