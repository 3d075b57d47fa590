#include "formats/inflate.h"

#include <gtest/gtest.h>

#include <random>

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

}  // namespace
}  // namespace stackmend
