#include "formats/host_config.h"

#include <gtest/gtest.h>

namespace stackmend {
namespace {

constexpr std::string_view k_header = R"(#if !defined(__GNUC__)
#error no compiler at all
#endif
#if defined(__ICC)
#error -- unsupported ICC
#elif defined __GNUC__ /* a comment */
#if __GNUC__ > 4 || \
    (__GNUC__ == 4 && __GNUC_MINOR__ > 9)

#error -- gcc is too new! The nvcc flag '-allow-unsupported-compiler' overrides this.
#endif
#if defined(__clang__) && !defined(__APPLE__)
#  if __clang_major__ >= 0x15
#    error clang is too new
#  endif
#endif
#endif
)";

HostConfigResult gcc(long long major, long long minor, std::string_view header = k_header) {
  return judge_by_host_config(header, {{"__GNUC__", major}, {"__GNUC_MINOR__", minor}}, {"__GNUC__"});
}

TEST(HostConfig, RefusesByTheConditionAndLeavesOutTheOverride) {
  EXPECT_TRUE(gcc(4, 9).tests_version);
  EXPECT_EQ(gcc(4, 9).refusing_line, 0U);
  EXPECT_EQ(gcc(4, 10).refusing_line, 7U);
  EXPECT_EQ(gcc(5, 0).message, "gcc is too new!");
}

TEST(HostConfig, SaysNothingOfACompilerThatNoReachedConditionTests) {
  CompilerMacros clang = {{"__GNUC__", 4}, {"__clang__", 1}, {"__clang_major__", 21}};
  EXPECT_EQ(judge_by_host_config(k_header, clang, {"__clang_major__"}).message, "clang is too new");
  clang["__APPLE__"] = 1;
  EXPECT_FALSE(judge_by_host_config(k_header, clang, {"__clang_major__"}).tests_version);
}

TEST(HostConfig, NeverRefusesOnAConditionThatItCannotRead) {
  EXPECT_EQ(gcc(9, 0, "#if __GNUC__ * 100 > 5\n#error no\n#endif\n#endif\n#else\n").refusing_line, 0U);
  EXPECT_EQ(gcc(9, 0, "#if __GNUC__ > " + std::string(100000, '(') + "\n#error no\n").refusing_line, 0U);
}

TEST(HostConfig, FindsADefinitionAmongMentions) {
  EXPECT_EQ(defined_number("// CUDNN_MAJOR\n#define V (CUDNN_MAJOR * 2)\n#define  CUDNN_MAJOR  8\r\n",
                           "CUDNN_MAJOR"),
            8);
  EXPECT_FALSE(defined_number("#define CUDNN_MAJOR_X 8", "CUDNN_MAJOR"));
}

}  // namespace
}  // namespace stackmend
