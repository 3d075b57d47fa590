#include "probe/target.h"
#include "support/fake_environment.h"

namespace stackmend {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class ProbedVenv : public FakeEnvironment {};

TEST_F(ProbedVenv, SeesTheSystemsPackagesUnlessItSaysOtherwise) {
  files.add("/python/lib/python3.11/site-packages/outer.py", "");
  EXPECT_EQ(findings({"outer"}).size(), 1U);
  files.add("/env/pyvenv.cfg", "home = /python/bin\n");
  EXPECT_THAT(findings({"outer"}), IsEmpty());
}

TEST_F(ProbedVenv, FindsAFreeThreadedLibraryWhateverTheExecutableIsCalled) {
  files.add("/conda/lib/python3.14/os.py", "");
  files.add("/conda/envs/free/bin/python3.14", "#!");
  files.add("/conda/envs/free/lib/python3.14t/os.py", "");
  const Target found = probe_target(machine, "/conda/envs/free");
  ASSERT_TRUE(found.python);
  EXPECT_EQ(found.python->interpreter.standard_library, "/conda/envs/free/lib/python3.14t");
  EXPECT_EQ(found.python->interpreter.abi_flags, "t");
}

const std::map<std::string, std::string> k_startup_files = {
    {"hook.pth", "import old_hook\n"},
    {"hook.start", "\xEF\xBB\xBF# comment:x\r\n\r\nnew.hook:run\r\nno_callable\r\n"},
    {"other.pth", "import other\n"}};

TEST_F(ProbedVenv, ReadsNoStartFilesBefore315) {
  write(k_startup_files);
  EXPECT_THAT(probe_target(machine, target).python->startup_modules, ElementsAre("old_hook", "other"));
}

class ProbedVenvOf315 : public FakeEnvironment {
 protected:
  ProbedVenvOf315() : FakeEnvironment("3.15") {}
};

TEST_F(ProbedVenvOf315, TakesAStartFileInPlaceOfTheCodeInItsPthFile) {
  write(k_startup_files);
  EXPECT_THAT(probe_target(machine, target).python->startup_modules, ElementsAre("new.hook", "other"));
}

}  // namespace
}  // namespace stackmend
