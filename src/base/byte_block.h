#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace stackmend {

// Sixteen bytes that are compared at once, in the compiler's portable vector type.
using ByteBlock = signed char __attribute__((vector_size(16)));

[[gnu::always_inline]] inline ByteBlock load_block(const char* bytes) {
  ByteBlock block;
  std::memcpy(&block, bytes, sizeof block);
  return block;
}

// One bit for each byte of a comparison's result, the first byte's lowest.
[[gnu::always_inline]] inline uint32_t bits_of(const ByteBlock& matches) {
#ifdef __SSE2__
  using Chars = char __attribute__((vector_size(16)));
  return static_cast<uint32_t>(__builtin_ia32_pmovmskb128(reinterpret_cast<Chars>(matches)));
#else
  const auto halves = std::bit_cast<std::array<uint64_t, 2>>(matches);
  const auto gather = [](uint64_t half) { return (half & 0x8080808080808080) * 0x0002040810204081 >> 56; };
  return static_cast<uint32_t>(gather(halves[0]) | gather(halves[1]) << 8);
#endif
}

// Only for functions that are compiled for AVX2, and chosen when the CPU has it.
#if defined(__x86_64__) && defined(__linux__)
#define STACKMEND_WIDE_BLOCKS
using WideByteBlock = signed char __attribute__((vector_size(32)));

[[gnu::target("avx2")]] inline uint32_t bits_of(const WideByteBlock& matches) {
  using Chars = char __attribute__((vector_size(32)));
  return static_cast<uint32_t>(__builtin_ia32_pmovmskb256(reinterpret_cast<Chars>(matches)));
}
#endif

// The position of the first of the characters; the text's size if there is none.
template <char... wanted>
[[gnu::always_inline]] inline size_t find_any(std::string_view text, size_t at) {
  for (; at + sizeof(ByteBlock) <= text.size(); at += sizeof(ByteBlock)) {
    const ByteBlock block = load_block(text.data() + at);
    if (const uint32_t bits = bits_of(((block == wanted) | ...))) return at + __builtin_ctz(bits);
  }
  while (at < text.size() && ((text[at] != wanted) && ...)) ++at;
  return at;
}

inline size_t count_line_ends(std::string_view text) {
  constexpr size_t k_most_per_lane = 15;  // so that eight lanes add up within a byte, twice over
  size_t count = 0;
  size_t at = 0;
  while (at + sizeof(ByteBlock) <= text.size()) {
    ByteBlock lanes{};
    for (size_t i = 0; i < k_most_per_lane && at + sizeof lanes <= text.size(); ++i, at += sizeof lanes)
      lanes -= load_block(text.data() + at) == '\n';
    const auto halves = reinterpret_cast<uint64_t __attribute__((vector_size(16)))>(lanes);
    count += (halves[0] + halves[1]) * 0x0101010101010101 >> 56;
  }
  for (; at < text.size(); ++at) count += text[at] == '\n' ? 1 : 0;
  return count;
}

}  // namespace stackmend
