#include "base/byte_search.h"

#include <gtest/gtest.h>

namespace stackmend {
namespace {

TEST(ByteSearch, FindsTheFirstOfAByteAtEveryPlaceAndNoneOutside) {
  // Long enough to cross a page.
  std::string text(5000, 'a');
  for (size_t place = 0; place + 1 < text.size(); place += 7) {
    text[place] = text[place + 1] = '\xF0';
    EXPECT_EQ(find_byte(text.data(), text.size(), '\xF0'), &text[place]);
    EXPECT_EQ(find_byte(text.data(), place, '\xF0'), nullptr);
    EXPECT_EQ(find_byte(&text[place + 1], 1, '\xF0'), &text[place + 1]);
    EXPECT_EQ(find_byte(&text[place + 2], text.size() - place - 2, '\xF0'), nullptr);
    text[place] = text[place + 1] = 'a';
  }
}

TEST(ByteSearch, OrdersByTheFirstDifferenceAsUnsignedBytes) {
  for (size_t size = 1; size < 40; ++size) {
    for (size_t place = 0; place < size; ++place) {
      const std::string low = std::string(place + 1, 'a') + std::string(size, 'z');
      const std::string high = std::string(place, 'a') + '\xF0' + std::string(size, 'a');
      EXPECT_LT(compare_bytes(low.data(), high.data(), size), 0);
      EXPECT_GT(compare_bytes(high.data(), low.data(), size), 0);
      EXPECT_EQ(compare_bytes(low.data(), high.data(), place), 0);
    }
  }
}

}  // namespace
}  // namespace stackmend
