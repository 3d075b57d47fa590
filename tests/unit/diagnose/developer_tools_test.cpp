#include "diagnose/developer_tools.h"

#include <gmock/gmock.h>

#include "support/memory_view.h"

namespace stackmend {
namespace {

Finding missing_compiler_on(const FileView& files, Os os) {
  LogFinding lost{{.code = Code::compiler_missing, .subject = "a compiler"}};
  Machine machine{.files = files};
  machine.os = os;
  look_for_developer_tools(lost, machine);
  return lost.finding;
}

TEST(DeveloperTools, VisualStudioIsAbsentOrWithoutItsCompilerOrOffThePath) {
  using testing::HasSubstr;
  MemoryView files;
  EXPECT_THAT(missing_compiler_on(files, Os::windows).evidence.at(0).text, HasSubstr("no Visual Studio"));
  files.add("/ProgramData/Microsoft/VisualStudio/Packages/_Instances/1a2b/state.json",
            R"({"installationPath": "C:\\Tools\\VS"})");
  files.add_directory("/Tools/VS/Common7");
  EXPECT_THAT(missing_compiler_on(files, Os::windows).remedies.at(0).summary,
              HasSubstr("Desktop development"));
  files.add_directory("/Tools/VS/VC/Tools/MSVC/14.38.33130/bin");
  EXPECT_THAT(missing_compiler_on(files, Os::windows).remedies.at(0).summary,
              HasSubstr("/Tools/VS/VC/Auxiliary/Build/vcvars64.bat"));
}

TEST(DeveloperTools, ASelectedXcodeThatIsGoneGivesWayToOneThatIsThere) {
  MemoryView files;
  files.add_link("/var/db/xcode_select_link", "/Applications/Xcode.app/Contents/Developer");
  files.add("/Library/Developer/CommandLineTools/usr/bin/clang", "");
  EXPECT_EQ(missing_compiler_on(files, Os::macos).remedies.at(0).summary,
            "use /Library/Developer/CommandLineTools");
  files.add("/Applications/Xcode.app/Contents/Developer/Toolchains/XcodeDefault.xctoolchain/usr/bin/clang",
            "");
  EXPECT_TRUE(missing_compiler_on(files, Os::macos).remedies.empty());
}

}  // namespace
}  // namespace stackmend
