#include <gmock/gmock.h>

#include "base/format.h"
#include "diagnose/live_verdict.h"
#include "diagnose/lost_files.h"
#include "diagnose/settle_here.h"
#include "logs/explain_log.h"
#include "logs/log_scanner.h"
#include "logs/wording.h"
#include "support/memory_view.h"

namespace stackmend {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

LogDiagnosis explained(std::string_view log) {
  const MemoryView nothing;
  return explain_log(scan_log(log), {"log"}, {.files = nothing});
}

Strings verdicts(std::string_view log) {
  Strings result;
  for (const LogFinding& each : explained(log).findings) {
    result.push_back(std::string(name_of(each.finding.severity)) + " " +
                     std::string(name_of(each.finding.code)));
  }
  return result;
}

TEST(LogRanking, ACauseTakesItsConsequencesAsEvidence) {
  const std::string log =
      "OSError: [Errno 28] No space left on device\nModuleNotFoundError: No module named 'torch'\n";
  EXPECT_THAT(verdicts(log), ElementsAre("error disk-full"));
  EXPECT_THAT(explained(log).findings[0].finding.evidence[1].text, HasSubstr("torch"));
}

TEST(LogRanking, AWarningIsTheCauseOnlyOfTheFailureThatItExplains) {
  const std::string retry = "WARNING: Retrying after 'SSLError(CERTIFICATE_VERIFY_FAILED)': /simple/torch/\n";
  EXPECT_THAT(verdicts(retry), ElementsAre("warning network"));
  EXPECT_THAT(verdicts(retry + "ERROR: No matching distribution found for torch\n"),
              ElementsAre("error network"));
  EXPECT_THAT(verdicts(retry + "a.c:1:1: fatal error: b.h: No such file or directory\n"),
              ElementsAre("error header-not-found", "warning network"));
}

TEST(LogRanking, ASuccessCancelsOnlyWhatFailedInTheSameRun) {
  const std::string failure = "Collecting a\n  a.c:1:1: fatal error: b.h: No such file or directory\n";
  EXPECT_THAT(verdicts(failure + "Successfully installed a-1\n"), ElementsAre("note header-not-found"));
  EXPECT_THAT(
      verdicts(failure + "ERROR: Could not build wheels for a\nCollecting c\nSuccessfully installed c-1\n"),
      ElementsAre("error header-not-found"));
}

TEST(LogRanking, AnAbortAfterTheProgramsOwnMistakeIsNoFault) {
  EXPECT_THAT(verdicts("what(): CUDA error: device-side assert triggered\nAborted (core dumped)\n"),
              ElementsAre("note program-error"));
}

TEST(LogRanking, AMessageInQuotedSourceDoesNotCount) {
  EXPECT_THAT(verdicts("      3 if x:\n      4     fail('Found no NVIDIA driver')\n----> 5 go()\n"),
              ElementsAre());
}

TEST(LogRanking, AnOpenQuestionListsCandidatesAndTheCommandThatSettlesIt) {
  const Finding finding = explained(
                              "  File \"/x/site-packages/cv2/__init__.py\", line 1, in "
                              "<module>\nImportError: libq.so: cannot open shared object file\n")
                              .findings[0]
                              .finding;
  EXPECT_EQ(finding.confidence, Confidence::likely);
  EXPECT_THAT(finding.evidence[1].text, HasSubstr("candidate: "));
  EXPECT_THAT(command_for(finding.remedies[0].actions[0]),
              ElementsAre("stackmend", "check", "--import", "cv2"));
}

std::string raised(std::string_view exception, std::string_view prefix = "") {
  return compose("{0}Traceback (most recent call last):\n{0}  File \"train.py\", line 3, in main\n{0}{1}\n",
                 prefix, exception);
}

const std::string k_cudnn_warning = "a.py:1: UserWarning: cuDNN is not enabled.\n";

TEST(LogRanking, TheExceptionThatEndedTheProcessOutranksAWarningBeforeIt) {
  EXPECT_THAT(verdicts(k_cudnn_warning +
                       raised("AttributeError: `np.sctypes` was removed in the NumPy 2.0 release.")),
              ElementsAre("error api-drift", "error cudnn-mismatch"));
  EXPECT_THAT(verdicts(k_cudnn_warning + raised("KeyError: 'label'")),
              ElementsAre("warning cudnn-mismatch", "note program-error"));
}

TEST(LogRanking, AWarningStaysTheCauseOfAnExceptionThatItCanLeadTo) {
  const std::string old_driver =
      "UserWarning: The NVIDIA driver on your system is too old (found version 11040).\n";
  EXPECT_THAT(verdicts(old_driver + raised("RuntimeError: CUDA is not available")),
              ElementsAre("error driver-too-old"));
  EXPECT_THAT(verdicts(old_driver + raised("ZeroDivisionError: division by zero")),
              ElementsAre("error driver-too-old"));
}

TEST(LogRanking, ATracebackThatTheProcessOutlivedIsNotTheCauseUnlessTheLastWasRaisedFromIt) {
  const std::string first = raised("ModuleNotFoundError: No module named 'plugin'");
  const std::string last = raised("ImportError: cannot import name 'f' from 'lib'");
  EXPECT_EQ(verdicts(first + "going on\n" + last).front(), "error api-drift");
  EXPECT_EQ(verdicts(first + "During handling of the above exception, another exception occurred:\n" + last)
                .front(),
            "error module-not-found");
}

TEST(LogRanking, OfManyRanksTheFirstToFailIsTheCause) {
  const std::string own = raised("KeyError: 'label'", "[rank2]: ");
  const std::string lost =
      raised("DistBackendError: NCCL error: remote process exited or there was a network error", "[rank0]: ");
  const std::string relay = raised("torch.distributed.elastic.multiprocessing.errors.ChildFailedError:");
  EXPECT_THAT(verdicts(lost + relay), ElementsAre("error network"));
  EXPECT_THAT(verdicts(own + lost + relay), ElementsAre("note program-error"));
  EXPECT_THAT(
      verdicts(lost + own + relay + "Root Cause (first observed failure):\n  rank : 2 (local_rank: 2)\n"),
      ElementsAre("note program-error"));
  EXPECT_THAT(verdicts(raised("OddError: unknown", "[rank2]: ") + lost), ElementsAre());
}

std::string summary_of(std::string_view log) { return explained(log).findings.at(0).finding.summary; }

TEST(LogRanking, AnExceptionGetsOnlyItsOwnFrames) {
  const std::string frame = "  File \"/x/site-packages/other/a.py\", line 1, in f\n";
  const std::string missing = "ModuleNotFoundError: No module named 'yaml'\n";
  EXPECT_THAT(summary_of(frame + missing), HasSubstr("which other imports"));
  EXPECT_THAT(summary_of(frame + "OddError: unknown\n" + missing), Not(HasSubstr("other")));
  EXPECT_THAT(summary_of("[rank0]:   File \"/x/site-packages/user/a.py\", line 1, in f\n[rank1]: " + frame +
                         "[rank0]: " + missing),
              HasSubstr("which user imports"));
}

TEST(LogRanking, AFrameThatOnlyRaisesForAnotherIsNotTheUser) {
  const std::string rest =
      "  File \"/x/site-packages/numpy/__init__.py\", line 4, in __getattr__\n"
      "AttributeError: `np.float_` was removed in the NumPy 2.0 release.\n";
  EXPECT_THAT(summary_of("  File \"/x/site-packages/chroma/a.py\", line 1, in f\n" + rest),
              HasSubstr("which chroma uses"));
  EXPECT_THAT(
      summary_of("  File \"/x/site-packages/runner/a.py\", line 1, in f\n  File \"a.py\", line 1, in f\n" +
                 rest),
      Not(HasSubstr("which")));
}

TEST(LogPlatform, ASignAnywhereInTheLogOrOnTheMachineThatWroteItChoosesTheAdvice) {
  const std::string crash = "Illegal instruction (core dumped)\n";
  std::string steps;
  for (int step = 0; step < 500; ++step) steps += "working\n";
  EXPECT_THAT(summary_of(steps + crash), HasSubstr("AVX"));
  EXPECT_THAT(summary_of("JetPack 4.6\n" + steps + crash), HasSubstr("OpenBLAS"));

  MemoryView files;
  files.add("/etc/nv_tegra_release", "");
  const auto on_a_jetson = [&](bool wrote_it) {
    return explain_log(scan_log(crash), {.is_of_this_machine = wrote_it}, {.files = files})
        .findings.at(0)
        .finding.summary;
  };
  EXPECT_THAT(on_a_jetson(true), HasSubstr("OpenBLAS"));
  EXPECT_THAT(on_a_jetson(false), HasSubstr("AVX"));
}

TEST(LogPlatform, ABackendThatIsOnlyNamedIsNoSign) {
  EXPECT_THAT(
      summary_of("ROCM used to build PyTorch: N/A\nHIP runtime version: N/A\nMIOpen runtime version: N/A\n"
                 "Unable to initialize backend 'rocm'\nRuntimeError: Found no NVIDIA driver on your system."),
      HasSubstr("no NVIDIA driver is loaded"));
}

TEST(LogWording, LeavesOutWhatIsUnknown) {
  const LogFields fields = {{"path", "C:\\x\\a.dll"}, {"symbol", "_ZN2at4_ops3add4ca"}};
  EXPECT_EQ(fill_fields("{path:name}[ of {package}] lacks {symbol:readable}", fields),
            "a.dll lacks at::_ops::add::ca");
  EXPECT_EQ(fill_fields("{package} fails", fields), std::nullopt);
}

Finding settled_here(std::string_view log, GpuMachine gpu) {
  const MemoryView nothing;
  LogDiagnosis diagnosis = explained(log);
  std::promise<GpuFacts> facts;
  facts.set_value({.gpu = std::move(gpu)});
  settle_here(diagnosis, {.files = nothing}, facts.get_future().share());
  return diagnosis.findings.at(0).finding;
}

TEST(LogOfThisMachine, TheMachineSaysWhyNoGpuIsSeen) {
  const std::string log = "RuntimeError: No CUDA GPUs are available";
  const Finding hidden = settled_here(log, {.hidden_nvidia = {{"T4"}}, .driver = GpuMachine::Driver::loaded});
  EXPECT_THAT(command_for(hidden.remedies.at(0).actions.at(0)), ElementsAre("unset", "CUDA_VISIBLE_DEVICES"));
  EXPECT_THAT(settled_here(log, {.nvidia = {{"T4"}}}).summary,
              HasSubstr("no NVIDIA driver is loaded for T4"));
  EXPECT_THAT(settled_here(log, {}).summary, HasSubstr("has none"));
  EXPECT_THAT(
      settled_here("$ docker run a\nRuntimeError: Found no NVIDIA driver", {.nvidia = {{"T4"}}}).summary,
      HasSubstr("for T4"));
  const Finding open = settled_here(log, {.nvidia = {{"T4"}}, .driver = GpuMachine::Driver::loaded});
  EXPECT_THAT(open.remedies.at(0).summary, Not(HasSubstr("that machine")));
  EXPECT_THAT(command_for(open.remedies.at(0).actions.at(0)), ElementsAre("nvidia-smi"));
}

TEST(LogOfThisMachine, ACheckThatWasMadeIsNotAskedFor) {
  const Finding finding = settled_here("ImportError: libq.so: cannot open shared object file", {});
  ASSERT_EQ(finding.remedies.size(), 1);
  EXPECT_THAT(finding.remedies[0].summary, HasSubstr("install the package that ships libq.so"));
}

Finding settled(std::string_view log, const MemoryView& files) {
  LogFinding lost = explained(log).findings.at(0);
  look_for_lost_file(lost, {.files = files, .working_directory = "/work"}, {"/env"});
  return lost.finding;
}

TEST(LostFiles, AHeaderElsewhereGetsItsDirectory) {
  MemoryView files;
  files.add("/usr/include/hdf5/serial/hdf5.h", "");
  const Finding finding = settled("a.c:1:1: fatal error: hdf5.h: No such file or directory", files);
  EXPECT_THAT(command_for(finding.remedies[0].actions.at(0)),
              ElementsAre("export", "CPATH=/usr/include/hdf5/serial"));
}

TEST(LostFiles, OnlyAHeaderOfTheSameProjectCountsAsMoved) {
  MemoryView files;
  files.add("/usr/include/other/Types.h", "");
  const std::string log =
      "c++ -Illvm/include -c a.cc\na.cc:1:1: fatal error: 'mlir/Dialect/Types.h' file not found";
  EXPECT_EQ(settled(log, files).code, Code::header_not_found);
  files.add("/work/llvm/include/mlir/IR/Types.h", "");
  EXPECT_EQ(settled(log, files).code, Code::source_mismatch);
}

TEST(LostFiles, ALibraryWithoutItsDevelopmentLinkIsNamed) {
  MemoryView files;
  files.add("/usr/lib/x86_64-linux-gnu/libopenblas.so.0", "");
  EXPECT_THAT(settled("/usr/bin/ld: cannot find -lopenblas", files).evidence.back().text,
              HasSubstr("libopenblas.so.0"));
}

TEST(LiveVerdict, AnImportThatWorksRefutesOnlyWhatShouldHaveFailedIt) {
  Report report{.findings = {{.code = Code::api_drift, .summary = "a"},
                             {.code = Code::requirement_conflict, .summary = "b"}}};
  weigh_live_imports(report,
                     {{.modules = "m", .is_asked_for = true, .outcome = LiveImport::Outcome::worked}});
  EXPECT_EQ(std::pair(report.findings[0].summary, report.findings[0].severity),
            std::pair(std::string("b"), Severity::error));
  EXPECT_EQ(report.findings[1].severity, Severity::warning);
}

}  // namespace
}  // namespace stackmend
