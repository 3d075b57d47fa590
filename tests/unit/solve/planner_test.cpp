#include "solve/planner.h"

#include <gmock/gmock.h>

#include "knowledge/gpu_names.h"
#include "solve/plan_steps.h"
#include "solve/search.h"

namespace stackmend {
namespace {

using testing::HasSubstr;

class Planner : public testing::Test {
 protected:
  void has(const Strings& gpus, const char* driver) {
    machine.gpu = {.driver = GpuMachine::Driver::given, .driver_version = Version::parse(driver)};
    for (const std::string& name : gpus)
      machine.gpu.nvidia.push_back(std::get<NvidiaGpu>(described_gpu(tables, name)));
  }

  Plan plan(const Strings& texts) const {
    std::vector<PackageRequest> requests;
    for (const std::string& text : texts) requests.push_back(parse_request(tables, machine, text).value());
    return make_plan(tables, machine, requests);
  }

  std::string chosen(const Strings& texts) const { return list_packages(plan(texts)); }
  Finding refusal(const Strings& texts) const { return plan(texts).report.findings.at(0); }

  std::string commands(const Strings& texts) const {
    std::string lines;
    for (const Action& step : plan(texts).steps) lines += join(command_for(step), " ") + "\n";
    return lines;
  }

  Knowledge tables;
  PlanMachine machine{.python = Version::parse("3.11")};
};

TEST_F(Planner, TheGpuDecidesAsMuchAsTheDriver) {
  has({"GTX 1080 Ti"}, "580");
  EXPECT_EQ(chosen({"torch==2.11.0"}), "torch 2.11.0+cu126");
  has({"RTX 5090"}, "580");
  EXPECT_EQ(chosen({"torch==2.11.0"}), "torch 2.11.0");
  has({"RTX 5090"}, "570");
  EXPECT_EQ(chosen({"torch==2.11.0"}), "torch 2.11.0+cu128");
  has({"RTX 3090"}, "470");
  EXPECT_EQ(chosen({"torch"}), "torch 2.7.1+cu118");
}

TEST_F(Planner, SeveralGpusGetABuildForAllOrAWarning) {
  has({"RTX 5090", "V100"}, "580");
  EXPECT_EQ(chosen({"torch"}), "torch 2.10.0");
  has({"RTX 5090", "GTX 1080"}, "580");
  EXPECT_TRUE(plan({"torch"}).feasible);
  EXPECT_THAT(refusal({"torch"}).summary, HasSubstr("this plan is for RTX 5090"));
}

TEST_F(Planner, FrameworksOfOnePlanShareOneCudnn) {
  has({"A100"}, "580");
  EXPECT_THAT(commands({"torch==2.9.1", "tensorflow==2.20.0"}), HasSubstr("nvidia-cudnn-cu12==9.10.2.*"));
  EXPECT_EQ(refusal({"torch==2.9.1", "numpy", "tensorflow==2.18.0"}).summary,
            "torch==2.9.1 and tensorflow==2.18.0 cannot be installed together");
}

TEST_F(Planner, ARequestedToolkitPicksTheBuildAndAnInstalledOnePicksCupy) {
  has({"A100"}, "580");
  EXPECT_EQ(chosen({"torch==2.4.1", "cuda=11.8"}), "torch 2.4.1+cu118 and cuda 11.8");
  EXPECT_EQ(chosen({"torch==2.4.1", "cuda==12.2"}), "torch 2.4.1 and cuda 12.2");
  machine.toolkit = CudaToolkit{.version = Version::parse("12.4")};
  EXPECT_EQ(commands({"cupy==14.2.0"}), "python -m pip install cupy-cuda12x==14.2.0\n");
}

TEST_F(Planner, AToolkitIsOneThatTheDriverKnowsInFull) {
  has({"A100"}, "535.104");
  EXPECT_EQ(chosen({"cuda"}), "cuda 12.2");
}

TEST_F(Planner, AnInstalledTorchStaysIfItFits) {
  has({"RTX 4090"}, "570");
  machine.installed = {{"torch", "2.6.0+cu126"}};
  EXPECT_EQ(
      commands({"torchvision"}),
      "python -m pip install --index-url https://download.pytorch.org/whl/cu126 torchvision==0.21.0+cu126\n");
  machine.installed = {{"torch", "2.6.0+cpu"}};
  EXPECT_EQ(
      commands({"torchvision"}),
      "python -m pip uninstall torch\npython -m pip install torch==2.6.0 setuptools torchvision==0.21.0\n");
}

TEST_F(Planner, TheBlameFallsOnTheEasiestChange) {
  has({"RTX 5090"}, "550");
  EXPECT_EQ(refusal({"torch"}).code, Code::driver_too_old);
  has({"RTX 5090"}, "580");
  EXPECT_EQ(refusal({"torch==2.6.0"}).code, Code::gpu_arch_unsupported);
  EXPECT_THAT(refusal({"torch==2.6.0"}).remedies.at(0).summary, HasSubstr("torch 2.7.0+cu128"));
  machine.libc_version = Version::parse("2.17");
  EXPECT_EQ(refusal({"torch"}).code, Code::os_too_old);
}

TEST_F(Planner, PtxNeedsTheToolkitsOwnDriver) {
  has({"RTX 5090"}, "570");
  EXPECT_THAT(refusal({"tensorflow==2.22.0"}).summary, HasSubstr("only PTX"));
}

TEST_F(Planner, APinThatTheInstallerCannotKnowToBeWrongIsRefused) {
  EXPECT_EQ(refusal({"torch==2.2.2", "numpy==2.1.0"}).code, Code::requirement_conflict);
  EXPECT_THAT(chosen({"torch<2.4", "numpy==2.1.0"}), HasSubstr("torch 2.3.1"));
}

TEST_F(Planner, WhatIsNewerThanTheTablesIsUnknown) {
  has({"19.0"}, "900");
  machine.python = Version::parse("3.40");
  const Plan result = plan({"torch==9.0", "jax"});
  EXPECT_TRUE(result.feasible);
  EXPECT_EQ(result.report.exit_status(), 0);
  EXPECT_EQ(result.report.unknown.size(), 3U);
}

TEST_F(Planner, AUsersRowsAddARelease) {
  tables.extend(R"(
    release = [{name = "torch", versions = ["9.0.0"], on = ["linux-x86_64 3.11-3.15"]}]
    build = [{name = "torch", versions = "==9.*", label = "cu190", cuda = "19.0", runtime = "bundled", targets = ["sm_190"]}]
    toolkit = [{version = "19.0", driver_linux = "900", floor_linux = "900", capabilities = ["19.0", "19.0"]}]
    generation = [{name = "Next", capabilities = ["19.0", "19.0"]}]
    cards = [{capability = "19.0", names = ["RTX 9090"]}])",
                "my.toml");
  has({"RTX 9090"}, "900");
  EXPECT_EQ(chosen({"torch"}), "torch 9.0.0+cu190");
}

TEST_F(Planner, EveryBuildInTheTablesCanBeReached) {
  machine.python.reset();
  const Catalog catalog(tables, machine, PlanDevice::cuda_with_exact_toolkit);
  for (const char* name :
       {"torch", "torchvision", "torchaudio", "tensorflow", "jax", "onnxruntime", "cudnn", "libtorch"}) {
    ASSERT_FALSE(catalog.candidates(name).empty()) << name;
    for (const ReleaseBuild& build : catalog.candidates(name)) {
      for (const PlanNeed& need : build.needs) {
        // A build that goes with another machine's framework.
        if (!need.builds.empty()) continue;
        const std::vector<ReleaseBuild>& others = catalog.candidates(need.name);
        EXPECT_TRUE(std::any_of(others.begin(), others.end(),
                                [&](const ReleaseBuild& other) { return meets(other, need); }))
            << build.title() << " needs " << need.name << need.specifier;
      }
    }
  }
}

}  // namespace
}  // namespace stackmend
