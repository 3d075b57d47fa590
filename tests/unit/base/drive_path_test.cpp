#include "base/drive_path.h"

#include <gmock/gmock.h>

#include "base/path.h"
#include "base/windows_command.h"

namespace stackmend {
namespace {

TEST(DrivePath, EverySpellingOfWindowsBecomesOneAndComesBack) {
  for (const char* native : {R"(D:\a b\c)", "d:/a b/c", R"(\\?\D:\a b\c)", "/D:/a b/c"})
    EXPECT_EQ(to_drive_path(native), "/D:/a b/c");
  EXPECT_EQ(to_drive_path(R"(\\server\share\a)"), "/UNC:/server/share/a");
  EXPECT_EQ(to_drive_path(R"(\\?\UNC\server\share\a)"), "/UNC:/server/share/a");
  EXPECT_EQ(to_native_path("/UNC:/server/share/a"), R"(\\server\share\a)");
  EXPECT_EQ(to_native_path("/D:"), R"(D:\)");
  EXPECT_EQ(with_plain_drives("-I/C:/a, /D:/b and file:///C:/c"), "-IC:/a, D:/b and file:///C:/c");
}

TEST(DrivePath, OnWindowsNamesAndListsAreReadAsItWritesThem) {
  set_paths_have_drives(true);
  EXPECT_EQ(join_path("/C:/work", R"(D:\env)"), "/D:/env");
  EXPECT_EQ(join_path("/C:/work", R"(.venv\Scripts)"), "/C:/work/.venv/Scripts");
  EXPECT_THAT(split_directory_list(R"("C:\a b";/D:/c)"), testing::ElementsAre("/C:/a b", "/D:/c"));
  set_paths_have_drives(false);
  EXPECT_EQ(join_path("/work", R"(a\b)"), R"(/work/a\b)");
}

TEST(WindowsCommand, BackslashesAreDoubledOnlyBeforeAQuote) {
  EXPECT_EQ(windows_command_line({R"(a\b)", "", R"(c d\)", R"(e\"f)"}), R"(a\b "" "c d\\" "e\\\"f")");
  EXPECT_FALSE(batch_command_line({"a.bat", "two\nlines"}));
}

}  // namespace
}  // namespace stackmend
