#include "formats/dockerfile.h"

#include <gmock/gmock.h>

#include <random>

namespace stackmend {
namespace {

TEST(Dockerfile, RandomCommandsSurviveQuotingContinuationsAndComments) {
  std::mt19937 random(19);
  const Strings words = {"pip", "install", "torch>=2", "a b", "#x", "$HOME", "jax[cuda12]", "&&", ";"};
  const Strings gaps = {" ", "\t", " \\\n  ", " \\ \r\n# a comment\n\n "};
  const Strings separators = {" && ", "; ", " || ", " | ", " 2>&1 >/dev/null && "};
  for (int round = 0; round < 200; ++round) {
    std::vector<Strings> commands(1 + random() % 4);
    std::string text = "# syntax=docker/dockerfile:1\nrun --network=none ";
    for (Strings& command : commands) {
      for (size_t count = 1 + random() % 5; count > 0; --count) {
        const std::string& word = command.emplace_back(words[random() % words.size()]);
        text += random() % 2 == 0 ? "'" + word + "'" : "\"" + replace_all(word, "$", "\\$") + "\"";
        text += gaps[random() % gaps.size()];
      }
      text += separators[random() % separators.size()];
    }
    const std::vector<DockerInstruction> instructions = parse_dockerfile(text + "\nCMD x\n");
    ASSERT_EQ(instructions.size(), 2U) << text;
    EXPECT_EQ(instructions[0].keyword, "RUN");
    EXPECT_EQ(instructions[0].line, 2U);
    EXPECT_EQ(split_commands(instructions[0].arguments, {}), commands) << text;
  }
}

TEST(Dockerfile, FillsInWhatItKnowsAndMarksTheRest) {
  EXPECT_EQ(split_commands("x $A \"${A}\" ${B:-c} $B $(uname -m) ${A%b}", {{"A", "a b"}}),
            (std::vector<Strings>{{"x", "a", "b", "a b", "c", "$", "$", "$"}}));
  EXPECT_EQ(split_commands(R"(["pip", "a b"])", {}), (std::vector<Strings>{{"pip", "a b"}}));
}

TEST(Dockerfile, AHereDocumentBelongsToItsInstruction) {
  const std::vector<DockerInstruction> instructions =
      parse_dockerfile("RUN <<EOF\npip install a\nEOF\nFROM b\n");
  ASSERT_EQ(instructions.size(), 2U);
  EXPECT_EQ(split_commands(instructions[0].arguments, {}), (std::vector<Strings>{{"pip", "install", "a"}}));
}

}  // namespace
}  // namespace stackmend
