#include "knowledge/table.h"

#include <gtest/gtest.h>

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

TEST(Table, RefusesAKeyThatWouldExhaustTheStack) {
  std::string key = "a";
  for (int parts = 1; parts < 1000; ++parts) key += ".a";
  EXPECT_TRUE(parse_table(key + " = 1.5", "test").has("a"));
  EXPECT_THROW(parse_table("[" + key + ".a]", "test"), InputError);
}

}  // namespace
}  // namespace stackmend
