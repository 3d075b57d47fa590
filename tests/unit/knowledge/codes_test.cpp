#include "knowledge/codes.h"

#include <gtest/gtest.h>

namespace stackmend {
namespace {

TEST(Codes, TheEnumAndTheTableListTheSameInOneOrder) {
  const Strings listed = {
#define STACKMEND_NAME(identifier, name) name,
      STACKMEND_CODES(STACKMEND_NAME)
#undef STACKMEND_NAME
  };
  Strings in_table;
  for (const FindingCode& code : finding_codes()) in_table.push_back(code.name);
  EXPECT_EQ(listed, in_table);
  EXPECT_TRUE(has_trait(Code::driver_too_old, Trait::of_driver));
  EXPECT_FALSE(has_trait(Code::api_drift, Trait::of_driver));
}

}  // namespace
}  // namespace stackmend
