#include "base/error.h"
#include "probe/target.h"
#include "support/fake_environment.h"

namespace stackmend {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

class Surroundings : public FakeEnvironment {
 protected:
  Surroundings() {
    machine.variables["HOME"] = "/home/u";
    files.add_directory("/usr/local/cuda/lib");
    files.add("/other/bin/python3.9", "#!");
    files.add("/other/lib/python3.9/os.py", "");
    files.add("/other/lib/python3.9/site-packages/absent.py", "");
  }
};

TEST_F(Surroundings, PthFilesAndEditableFindersExtendThePath) {
  files.add("/src/plain/by_pth.py", "");
  files.add("/src/project/mapped/__init__.py", "kept = 1\n");
  write(
      {{"plain.pth", "# a comment\r\n/src/plain\r\n"},
       {"__editable__.mapped.pth", "import __editable___mapped_finder; __editable___mapped_finder.install()"},
       {"__editable___mapped_finder.py", "MAPPING: dict[str, str] = {'mapped': '/src/project/mapped'}\n"},
       {"app.py", "import by_pth\nfrom mapped import kept\n"}});
  EXPECT_THAT(findings(), IsEmpty());
  write({{"app.py", "from mapped import gone\n"}});
  EXPECT_THAT(findings(), ElementsAre(StartsWith("error api-drift")));
}

TEST_F(Surroundings, TheUserSiteCountsOnlyWhereTheVenvAllowsIt) {
  files.add("/home/u/.local/lib/python3.11/site-packages/mine.py", "");
  EXPECT_THAT(findings({"mine"}), ElementsAre(StartsWith("error module-not-found")));
  files.add("/env/pyvenv.cfg", "\xEF\xBB\xBFhome = /python/bin\r\ninclude-system-site-packages = true\r\n");
  EXPECT_THAT(findings({"mine"}), IsEmpty());
  machine.variables["PYTHONNOUSERSITE"] = "1";
  EXPECT_THAT(findings({"mine"}), ElementsAre(StartsWith("error module-not-found")));
}

TEST_F(Surroundings, AStrayFileThatHidesAPackageIsTheOnlyFinding) {
  install("lib", "2.0", {{"lib/__init__.py", "kept = 1\n"}});
  install("app", "1.0", {{"app.py", "from lib import kept\n"}});
  machine.working_directory = "/work";
  files.add_directory("/work/lib");
  EXPECT_THAT(findings(), IsEmpty());
  files.add("/work/lib.py", "\n");
  EXPECT_THAT(findings(), ElementsAre("error source-tree-shadowing: lib.py in the working directory is "
                                      "imported in place of the installed lib 2.0"));
}

TEST_F(Surroundings, AWorkingCheckoutIsOnlyAWarning) {
  install("lib", "2.0", {{"lib/__init__.py", "\n"}});
  machine.working_directory = "/work";
  files.add("/work/lib/__init__.py", "\n");
  EXPECT_THAT(findings(), ElementsAre(StartsWith("warning source-tree-shadowing")));
}

TEST_F(Surroundings, AnotherInterpretersPipIsNamedWithTheModuleThatItHas) {
  files.add("/other/bin/pip", "#!/other/bin/python3.9\n");
  machine.variables["PATH"] = "/other/bin";
  EXPECT_THAT(findings(), IsEmpty());
  machine.variables["PATH"] = "/env/bin:/other/bin";
  EXPECT_THAT(
      findings({"absent"}),
      ElementsAre(HasSubstr("it is installed for another Python, that of `pip` on PATH"),
                  StartsWith("warning env-path-invalid: `pip` on PATH belongs to /other/bin/python3.9")));
}

TEST_F(Surroundings, AKernelWhoseInterpreterIsGoneIsAWarning) {
  install("ipykernel", "6.0", {{"ipykernel.py", "\n"}});
  files.add("/home/u/.local/share/jupyter/kernels/ml/kernel.json",
            R"({"argv": ["/gone/bin/python", "-m", "ipykernel_launcher"]})");
  EXPECT_THAT(
      findings(),
      ElementsAre("warning env-path-invalid: the Jupyter kernel ml starts /gone/bin/python, which is gone"));
}

TEST_F(Surroundings, SlipsInAShellProfileAreNamedWithTheirLines) {
  files.add("/home/u/.bash_profile",
            "export ROOT=/usr/local\nexport DYLD_LIBRARY_PATH=$ROOT/cud/lib:$LD_LIBRARY_PATH\nif [ -f "
            "‾/.bashrc ]; then . ‾/.bashrc; fi\n");
  EXPECT_THAT(
      findings(),
      ElementsAre(
          HasSubstr("names /usr/local/cud/lib, which does not exist; probably meant /usr/local/cuda/lib"),
          HasSubstr("extended from $LD_LIBRARY_PATH, probably meant $DYLD_LIBRARY_PATH"),
          HasSubstr("reads ‾/.bashrc, which does not exist; probably meant ~/.bashrc")));
  EXPECT_EQ(report().findings[2].evidence[0].line, 3U);
}

TEST_F(Surroundings, AnOrdinaryProfileIsQuiet) {
  files.add("/home/u/.bashrc",
            "export PATH=\"$HOME/.cargo/bin:/usr/local/cuda-11.8/bin:$PATH\"\n"
            "export LD_LIBRARY_PATH=/usr/local/cuda/lib${LD_LIBRARY_PATH:+:${LD_LIBRARY_PATH}}\n"
            "[ -d /opt/x ] && export CUDA_HOME=/opt/x\nexport CPATH=$(brew --prefix)/include\n# export "
            "CUDA_HOME=/gone\n");
  EXPECT_THAT(report().findings, IsEmpty());
}

TEST_F(Surroundings, AMerelyDeadEntryIsANote) {
  machine.variables["LD_LIBRARY_PATH"] = "/usr/local/nvidia/lib";
  EXPECT_EQ(report().findings.at(0).severity, Severity::note);
}

TEST_F(Surroundings, MendingASlipLeavesTheOtherEntriesAlone) {
  machine.variables["LD_LIBRARY_PATH"] = "/usr/local/cud:/usr/local/cuda/lib";
  EXPECT_THAT(first_command(), testing::EndsWith("LD_LIBRARY_PATH=/usr/local/cuda:/usr/local/cuda/lib"));
}

TEST_F(Surroundings, APythonInADirectoryWithBracketsIsHealthy) {
  files.add("/[old] work/bin/python3.9", "#!");
  files.add("/[old] work/lib/python3.9/os.py", "");
  files.add("/[old] work/lib/python3.9/site-packages/app.py", "");
  target = "/[old] work";
  EXPECT_THAT(findings({"app"}), IsEmpty());
}

TEST_F(Surroundings, AWrongPythonhomeStopsEverything) {
  machine.variables["PYTHONHOME"] = "/other";
  EXPECT_THAT(findings(), ElementsAre(StartsWith("error env-path-invalid: PYTHONHOME names /other")));
}

TEST_F(Surroundings, AVenvWhoseInterpreterMovedOnIsNamed) {
  files.add_link("/env/bin/python", "/other/bin/python3.9");
  EXPECT_THAT(
      findings(),
      ElementsAre("error python-abi: this venv was made for Python 3.11, and its interpreter is now 3.9"));
}

TEST_F(Surroundings, TheDefaultTargetSkipsStackmendsOwnToolEnvironment) {
  files.add_link("/other/bin/python3", "python3.9");
  machine.variables["PATH"] = "/env/bin:/other/bin";
  EXPECT_EQ(probe_default_target(machine, "/env/bin/stackmend").path, "/env");
  files.add("/env/pipx_metadata.json", "{}");
  EXPECT_EQ(probe_default_target(machine, "/env/bin/stackmend").path, "/other");
  machine.variables["VIRTUAL_ENV"] = "/env";
  EXPECT_EQ(probe_default_target(machine, "/usr/bin/stackmend").chosen_by, "VIRTUAL_ENV");
  machine.variables.clear();
  EXPECT_THROW(probe_default_target(machine, ""), InputError);
}

TEST_F(Surroundings, TheDefaultTargetIsThePythonThatRanTheModule) {
  files.add_link("/other/bin/python3", "python3.9");
  machine.variables["VIRTUAL_ENV"] = "/env";
  machine.variables["_STACKMEND_PYTHON"] = "/other/bin/python3";
  EXPECT_EQ(probe_default_target(machine, "/other/bin/stackmend").path, "/other");
}

TEST_F(Surroundings, APyenvShimLeadsToTheChosenVersion) {
  files.add("/pyenv/shims/python", "#!/usr/bin/env bash\n");
  files.add("/pyenv/version", "3.8\n");
  files.add("/pyenv/versions/3.8.18/bin/python3.8", "#!");
  files.add_link("/pyenv/versions/3.8.18/bin/python", "python3.8");
  files.add("/pyenv/versions/3.8.18/lib/python3.8/os.py", "");
  machine.variables["PATH"] = "/pyenv/shims";
  EXPECT_EQ(probe_default_target(machine, "").path, "/pyenv/versions/3.8.18");
}

}  // namespace
}  // namespace stackmend
