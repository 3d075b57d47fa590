#include "knowledge/table.h"

#include <gtest/gtest.h>

namespace stackmend {
namespace {

TEST(Table, KeepsAccentedAndCyrillicLetters) {
  EXPECT_EQ(parse_table("a = '''\nnicht möglich, ошибка'''", "test").text("a"), "nicht möglich, ошибка");
  EXPECT_EQ(parse_table("a = \"\"\"x\\\n  é\"\"\"", "test").text("a"), "xé");
}

}  // namespace
}  // namespace stackmend
