#include "base/format.h"
#include "probe/target.h"
#include "support/fake_environment.h"

namespace stackmend {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

class Metadata : public FakeEnvironment {
 protected:
  void install_app(const std::string& source, const std::string& requirement) {
    install("app", "1.0", {{"app/__init__.py", source}}, "Requires-Dist: " + requirement + "\n");
    install("lib", "2.0", {{"lib/__init__.py", "kept = 1\n"}});
  }
};

TEST_F(Metadata, AnUnmetBoundIsAConflictWithThatBoundAsItsRemedy) {
  install_app("import lib\n", "lib<2,>=1");
  EXPECT_THAT(findings(),
              ElementsAre("error requirement-conflict: app 1.0 requires lib<2,>=1, and 2.0 is installed"));
  EXPECT_EQ(first_command(), "/env/bin/python -m pip install lib<2,>=1");
  EXPECT_THAT(findings({"lib"}), ElementsAre(StartsWith("warning requirement-conflict")));
}

TEST_F(Metadata, ABoundIsOnlyEvidenceWhereTheFilesShowTheFailure) {
  install_app("from lib import new\n", "lib>=3");
  EXPECT_THAT(findings(), ElementsAre(StartsWith("error api-drift")));
  EXPECT_EQ(first_command(), "/env/bin/python -m pip install lib>=3");
}

TEST_F(Metadata, MarkersAndExtrasThatDoNotApplyAreIgnored) {
  for (const char* line :
       {"lib<2; python_version < '3.8'", "absent; extra == 'gpu'", "absent; sys_platform == 'win32'"}) {
    install_app("\n", line);
    EXPECT_THAT(findings(), IsEmpty()) << line;
  }
}

TEST_F(Metadata, AMissingRequirementIsAnErrorOnlyIfSomeCodeImportsIt) {
  install_app("\n", "absent");
  EXPECT_THAT(findings(), ElementsAre(StartsWith("warning requirement-conflict")));
  install_app("def later():\n  import absent\n", "absent");
  EXPECT_THAT(findings(), ElementsAre(StartsWith("error requirement-conflict")));
}

TEST_F(Metadata, HeadersAreCountedAndKnownToAnUninstallButMayBeGone) {
  install("kit", "1.0", {{"kit/include/a.h", ""}, {"kit/include/b.h", ""}, {"only/c.hpp", ""}});
  files.remove(site + "/kit/include/b.h");
  EXPECT_THAT(findings(), IsEmpty());
  EXPECT_THAT(report().examined, testing::Contains(HasSubstr("their 3 recorded files")));
  const Package package = probe_target(machine, target).python->packages.front();
  EXPECT_THAT(package.top_level, ElementsAre("kit", "only"));
  EXPECT_THAT(package.recorded_paths(),
              testing::UnorderedElementsAre(site + "/kit/include/a.h", site + "/kit/include/b.h",
                                            site + "/only/c.hpp"));
}

TEST_F(Metadata, AVariantStandsInForTheRequiredPackage) {
  install_app("import cv2\n", "opencv-python");
  install("opencv-python-headless", "4.0", {{"cv2/__init__.py", "\n"}});
  EXPECT_THAT(findings(), IsEmpty());
}

TEST_F(Metadata, GoneCodeIsAnErrorButASlimmedImageIsNot) {
  install("app", "1.0",
          {{"app/__init__.py", "\n"},
           {"app/late.py", "\n"},
           {"app/tests/a.py", "\n"},
           {"app/api.h", "\n"},
           {"app/model.bin", "\n"}});
  files.remove(site + "/app/tests/a.py");
  files.remove(site + "/app/api.h");
  EXPECT_THAT(findings(), IsEmpty());
  files.remove(site + "/app/model.bin");
  EXPECT_THAT(findings(), ElementsAre("warning corrupt-file: app/model.bin is gone from app 1.0"));
  files.remove(site + "/app/late.py");
  EXPECT_THAT(findings(), ElementsAre("error module-not-found: app/late.py is gone from app 1.0"));
  EXPECT_EQ(first_command(), "/env/bin/python -m pip install --force-reinstall --no-deps app==1.0");
}

TEST_F(Metadata, ACutModuleIsCorruptButAnEditedOneIsNot) {
  install("app", "1.0", {{"app/__init__.py", "first = 1\nsecond = 2\n"}});
  write({{"app/__init__.py", "first = 3\n"}});
  EXPECT_THAT(findings(), IsEmpty());
  write({{"app/__init__.py", "first = 1\nsec"}});
  EXPECT_THAT(findings(), ElementsAre("error corrupt-file: app/__init__.py of app 1.0 is cut short"));
}

TEST_F(Metadata, NamesThatACutModuleLostAreNotDrift) {
  install_app("from lib import kept\n", "lib");
  write({{"lib/__init__.py", ""}});
  EXPECT_THAT(findings(), ElementsAre(StartsWith("error corrupt-file")));
}

TEST_F(Metadata, TwoOwnersOfOneFileOverlapUnlessItIsANamespacesInit) {
  install("one", "1.0", {{"space/__init__.py", "# one\n"}, {"tests/a.py", "1\n"}, {"_foo.py", "1\n"}});
  install("two", "1.0", {{"space/__init__.py", "# two\n"}, {"tests/a.py", "2\n"}, {"_foo.py", "2\n"}});
  EXPECT_THAT(findings(), IsEmpty());
  install("one", "1.0", {{"space/core.py", "one = 1\n"}});
  install("two", "1.0", {{"space/core.py", "second = 2\n"}});
  EXPECT_THAT(findings(),
              ElementsAre("warning overlapping-packages: two 1.0 and one 1.0 both own space/core.py"));
}

TEST_F(Metadata, AnExtensionForAnotherPythonExplainsItsMissingModule) {
  install("app", "1.0",
          {{"app/__init__.py", "from . import _core\n"}, {"app/_core.cpython-39-x86_64-linux-gnu.so", "x"}});
  EXPECT_THAT(
      findings(),
      ElementsAre(StartsWith("error python-abi: app 1.0 was built for Python 3.9, and this is Python 3.11")));
}

TEST_F(Metadata, AVariantForThisPythonIsNotForeign) {
  install("app", "1.0", {{"app/__init__.py", "\n"}, {"app/MPI.mpich.cpython-311-x86_64-linux-gnu.so", "x"}});
  EXPECT_THAT(findings(), IsEmpty());
}

TEST_F(Metadata, RemediesUseTheOwningInstaller) {
  install_app("import lib\n", "lib<2");
  write({{"lib-2.0.dist-info/INSTALLER", "uv\n"}});
  EXPECT_EQ(first_command(), "uv pip install --python /env/bin/python lib<2");
}

class Conda : public FakeEnvironment {
 protected:
  Conda() {
    target = "/python";
    site = "/python/lib/python3.11/site-packages";
  }

  void install_by_conda(const std::string& name, const std::string& version, const std::string& depends,
                        const std::string& headers = "") {
    install(name, version, {{name + ".py", "\n"}}, headers);
    files.add(
        compose("/python/conda-meta/{}-{}-0.json", name, version),
        compose(
            R"({{"name": "{0}", "version": "{1}", "build": "0", "depends": [{2}], "files": ["{3}/{0}.py", "{3}/{0}-{1}.dist-info/METADATA"]}})",
            name, version, depends, "lib/python3.11/site-packages"));
  }
};

TEST_F(Conda, ABoundThatOnlyCondaRecordsHoldsAgainstWhatPipPutOnTop) {
  install_by_conda("app", "1.0", R"("lib >=1.0,<2.0a0", "__glibc >=2.17")");
  install_by_conda("lib", "1.5", "");
  EXPECT_THAT(findings(), IsEmpty());
  for (const char* name : {"/METADATA", "/RECORD", ""}) files.remove(site + "/lib-1.5.dist-info" + name);
  install("lib", "2.0", {{"lib.py", "newer = 1\n"}});
  EXPECT_THAT(
      findings(),
      ElementsAre("error requirement-conflict: app 1.0 requires lib>=1.0,<2.0a0, and 2.0 is installed"));
}

TEST_F(Conda, ItsSolverOutranksTheWheelsMetadata) {
  install_by_conda("app", "1.0", R"("lib")", "Requires-Dist: lib<1\n");
  install_by_conda("lib", "1.5", "");
  EXPECT_THAT(findings(), IsEmpty());
}

TEST_F(Metadata, OfManyLostFilesTheFirstInTheRecordIsNamed) {
  Files modules = {{"app/__init__.py", "\n"}};
  for (int i = 1000; i < 4000; ++i) modules[compose("app/_part{}.py", i)] = "\n";
  install("app", "1.0", modules);
  for (int i = 1100; i < 4000; i += 100) files.remove(compose("{}/app/_part{}.py", site, i));
  EXPECT_THAT(findings(), ElementsAre(HasSubstr("app/_part1100.py and 28 more files are gone")));
}

}  // namespace
}  // namespace stackmend
