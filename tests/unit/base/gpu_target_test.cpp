#include "base/gpu_target.h"

#include <gtest/gtest.h>

namespace stackmend {
namespace {

bool runs(std::string_view target, std::string_view gpu) {
  return GpuTarget::parse(target).value().runs_on(ComputeCapability::parse(gpu).value());
}

TEST(GpuTarget, ACubinStaysInItsMajorVersionAndNeverRunsOnAnOlderMinor) {
  EXPECT_TRUE(runs("sm_60", "6.1"));
  EXPECT_TRUE(runs("sm_86", "8.9"));
  EXPECT_FALSE(runs("sm_86", "8.0"));
  EXPECT_FALSE(runs("sm_90", "12.0"));
  EXPECT_FALSE(runs("sm_100", "12.0"));
}

TEST(GpuTarget, PtxRunsOnEveryLaterGpu) {
  EXPECT_TRUE(runs("compute_37", "12.0"));
  EXPECT_FALSE(runs("compute_120", "10.0"));
}

TEST(GpuTarget, SuffixesNarrowCubinsAndPtxAlike) {
  EXPECT_TRUE(runs("sm_90a", "9.0"));
  EXPECT_FALSE(runs("sm_100a", "10.3"));
  EXPECT_FALSE(runs("compute_90a", "10.0"));
  EXPECT_TRUE(runs("sm_100f", "10.3"));
  EXPECT_FALSE(runs("compute_100f", "12.0"));
}

TEST(GpuTarget, IsListedInNumericOrderWithPtxLast) {
  EXPECT_EQ(list_targets(
                {*GpuTarget::parse("compute_75"), *GpuTarget::parse("sm_100f"), *GpuTarget::parse("sm_90a")}),
            "sm_90a sm_100f compute_75");
}

TEST(ComputeCapability, TakesOnlyOneMinorDigit) {
  EXPECT_EQ(ComputeCapability::parse("sm_120"), ComputeCapability::parse("12.0"));
  for (const char* text : {"", "8", "8.", "8.10", "570.86", "-8.6", "0.0", "8.6.1", "sm_"}) {
    EXPECT_FALSE(ComputeCapability::parse(text)) << text;
  }
}

}  // namespace
}  // namespace stackmend
