#include "formats/inflate.h"

#include <gtest/gtest.h>

#include <random>

#include "formats/deflate.h"

namespace stackmend {
namespace {

TEST(Gzip, KeepsBytesThatDoNotPack) {
  std::mt19937 random(1);
  for (const size_t size : {0, 1, 100, 300'000}) {
    std::string bytes(size, '\0');
    for (char& byte : bytes) byte = static_cast<char>(random());
    EXPECT_EQ(gunzip(gzip(bytes), size + 1), bytes) << size;
  }
}

// `diff` knows a whole snapshot by its last member, whichever build packed it.
TEST(Gzip, PacksAShortTextAsZlibDoes) {
  EXPECT_EQ(gzip("  }\n}\n").substr(10, 8), std::string("\x53\x50\xa8\xe5\xaa\xe5\x02\x00", 8));
}

}  // namespace
}  // namespace stackmend
