#include "knowledge/table.h"

#include <gtest/gtest.h>

#include <random>

#include "base/error.h"

namespace stackmend {
namespace {

TEST(Table, KeepsAccentedAndCyrillicLetters) {
  EXPECT_EQ(parse_table("a = '''\nnicht möglich, ошибка'''", "test").text("a"), "nicht möglich, ошибка");
  EXPECT_EQ(parse_table("a = \"\"\"x\\\n  é\"\"\"", "test").text("a"), "xé");
}

TEST(Table, RefusesSlipsOfTheHand) {
  for (const char* text : {"[.tool]", "[[[tool]]]", "[$tool]\n", "[#tool]", "[\n", "a = [}", "a = {b = ]}",
                           "a = [1,,2]", "a = 2024-01-01Tx", "a = 2024-01-01T", "a = x:1", "a = +"})
    EXPECT_THROW(parse_table(text, "test"), InputError) << text;
}

std::string repeated(std::string_view text, size_t count) {
  std::string all;
  for (size_t i = 0; i < count; ++i) all += text;
  return all;
}

// Empty if it is read.
std::string refusal_of(const std::string& toml) {
  try {
    parse_table(toml, "test");
    return "";
  } catch (const InputError& error) {
    return error.what();
  }
}

TEST(Table, RefusesNestingThatWouldExhaustTheStack) {
  for (const std::string& text : {"[" + repeated("a.", 200000) + "a]", repeated("\",\".", 200000) + "a = 1",
                                  repeated(repeated("a.", 90) + "a = {", 250) + repeated("}", 250)})
    EXPECT_EQ(refusal_of("# deep\n" + text), "test:2: keys and values are nested more than 100 deep");
}

TEST(Table, TakesNoLongLineForADeepOne) {
  const std::string signs = repeated(".[{", 1000);
  for (const std::string& text :
       {"# " + signs, "a = '" + signs + "'", "a = [" + repeated("1.5, ", 1000) + "]",
        repeated("[[a.b]]\nc.d = [{}]\n", 1000)})
    EXPECT_EQ(refusal_of(text), "");
}

TEST(Table, CountsDepthExactlyAmongStringsAndComments) {
  const Strings keys = {"a", R"("")", R"(",.")", R"("\"=#")", R"('\')", R"("\\")"};
  const Strings values = {"1",           R"("]}")", R"('\')", "''", R"("""[."""")", "\"\"\"\\\"\"\"\n{\"\"\"",
                          "''''\n#'''''"};
  std::mt19937 random(7);
  const auto pick = [&](const Strings& choices) { return choices[random() % choices.size()]; };
  for (int round = 0; round < 500; ++round) {
    const size_t wanted = 95 + random() % 10;
    std::string text = pick(keys);
    std::string closing;
    size_t depth = 0;
    while (depth < wanted) {
      if (random() % 3 != 0) {
        text += " . " + pick(keys);
        depth += 1;
      } else {
        text += " = [" + pick(values) + ", # it's \" ]].\n{ z = " + pick(values) + ", " + pick(keys);
        closing += "}]";
        depth += 2;
      }
    }
    text += " = " + pick(values) + closing;
    const std::string refusal = refusal_of(text);
    EXPECT_TRUE(depth > 100 ? refusal.ends_with("more than 100 deep") : refusal.empty()) << refusal << text;
  }
}

}  // namespace
}  // namespace stackmend
