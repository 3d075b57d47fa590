#include "base/hash.h"

#include <gmock/gmock.h>

#include "base/error.h"

namespace stackmend {
namespace {

// The starts of what hashlib gives.
TEST(Hash, KnowsTheAlgorithmsOfPip) {
  const Hashes of_abc = {{"md5", "900150983cd24fb0"},    {"sha1", "a9993e364706816a"},
                         {"sha224", "23097d223405d822"}, {"sha256", "ba7816bf8f01cfea"},
                         {"sha384", "cb00753f45a35e8b"}, {"sha512", "ddaf35a193617aba"}};
  for (const auto& [algorithm, start] : of_abc) {
    Hasher in_pieces(algorithm);
    for (const char* piece : {"a", "", "bc"}) in_pieces.add(piece);
    EXPECT_THAT(hash_of(algorithm, "abc"), testing::StartsWith(start));
    EXPECT_EQ(in_pieces.finish(), hash_of(algorithm, "abc"));
  }
  EXPECT_THROW(Hasher("blake2b"), InputError);
}

TEST(Hash, PrefersTheStrongestKnownAlgorithm) {
  const Hashes hashes = {{"blake2b", "1"}, {"md5", "2"}, {"sha256", "3"}};
  EXPECT_EQ(strongest_of(hashes)->second, "3");
  EXPECT_EQ(strongest_of({{"blake2b", "1"}}), nullptr);
}

}  // namespace
}  // namespace stackmend
