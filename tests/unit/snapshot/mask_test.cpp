#include <gtest/gtest.h>

#include "formats/shell_profile.h"
#include "logs/line_mask.h"
#include "snapshot/source_mask.h"
#include "snapshot/variable_mask.h"

namespace stackmend {
namespace {

TEST(Masking, KeepsTheNamesOfALineOfPython) {
  EXPECT_EQ(
      mask_source_line("  x = CDLL('liba.so', mode=2, pin=1234, k=\"admin\")  # admin", "needs liba.so"),
      "  x = CDLL('liba.so', mode=2, pin=***, k=\"***\")");
  EXPECT_EQ(mask_source_line("f(f\"{d[\"admin\"]}\", 'cut sho", ""), "f(f\"***\", '***");
  EXPECT_EQ(mask_source_line("admin\"\"\"; import x", ""), "***");
}

TEST(Masking, KeepsThePathsOfALineOfAProfile) {
  const auto is_shown = [](std::string_view name) { return name == "PATH"; };
  const std::pair<const char*, const char*> cases[] = {
      {"  export PATH=\"/a b:$PATH\"", "  export PATH=\"/a b:$PATH\""},
      {"export PATH=/a K='x y'; log in && . /b c # d", "export PATH=/a K=***; *** && . /b ***"},
      {"set -gx PATH /a (b c); set K x y", "set -gx PATH /a (***); set K ***"}};
  for (const auto& [line, masked] : cases) {
    EXPECT_EQ(mask_profile_line(line, is_shown), masked);
    EXPECT_EQ(mask_profile_line(masked, is_shown), masked);
  }
}

TEST(Masking, KeepsHowACompilerBuilds) {
  const CompilerWords safe{{"-ccbin", "-std"}, {"gcc", "-O?"}};
  EXPECT_EQ(mask_compiler_command("ccache gcc -O2 -std=c17 -DK=admin --k /x", safe),
            "ccache gcc -O2 -std=c17 *** *** ***");
  EXPECT_EQ(mask_compiler_command("-ccbin \"C:\\Program Files\\cl.exe\" admin", safe),
            "-ccbin \"C:\\Program Files\\cl.exe\" ***");
  EXPECT_EQ(mask_compiler_command("-ccbin \"C:/Program Files/cl.exe\" admin", safe),
            "-ccbin \"C:/Program Files/cl.exe\" ***");
  EXPECT_EQ(mask_compiler_command("-ccbin host:/bin/gcc admin", safe), "-ccbin host:/bin/gcc ***");
}

// The vocabulary has these words, so only their place gives them away.
TEST(Masking, DropsAValueOfALogThatIsAnOrdinaryWord) {
  EXPECT_EQ(mask_log_text("run --user admin k=admin {'k': 'admin'} password: admin, my-secret-word",
                          Audience::others),
            "run --user *** k=*** {'k': '***'} password: ***, ***");
}

}  // namespace
}  // namespace stackmend
