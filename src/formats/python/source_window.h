#pragma once

#include "base/byte_block.h"
#include "base/cpu_level.h"
#include "formats/python/markers.h"

// What the skimmers share. They look at source in windows, with one bit for each byte.
namespace stackmend::python {

constexpr size_t k_window = 64;
constexpr size_t k_lookbehind = 3;  // the letters before a bracket

// The brackets that may be a marker's. Without a table lookup in vectors, that is all of them.
[[gnu::always_inline]] inline uint32_t suspects_among(const ByteBlock& brackets, const char* /*at*/) {
  return bits_of(brackets);
}

#ifdef STACKMEND_WIDE_BLOCKS
// For each of an ending's three letters and each value of its low four bits, one bit for every three endings.
// Twice over, for the two halves of a block.
inline constexpr std::array<std::array<unsigned char, 32>, 3> k_ending_groups = [] {
  std::array<std::array<unsigned char, 32>, 3> tables{};
  for (size_t i = 0; i < k_marker_endings.size(); ++i) {
    for (size_t letter = 0; letter < 3; ++letter) {
      for (const int half : {0, 16})
        tables[letter][half + (k_marker_endings[i][letter] & 15)] |= 1U << (i / 3);
    }
  }
  return tables;
}();
static_assert(k_marker_endings.size() <= 24);

[[gnu::target("avx2")]] inline uint32_t suspects_among(const WideByteBlock& brackets, const char* at) {
  using Chars = char __attribute__((vector_size(32)));
  auto groups = reinterpret_cast<Chars>(brackets);
#pragma GCC unroll 3
  for (size_t letter = 0; letter < 3; ++letter) {
    Chars table, letters;
    std::memcpy(&table, k_ending_groups[letter].data(), sizeof table);
    std::memcpy(&letters, at - 3 + letter, sizeof letters);
    groups &= __builtin_ia32_pshufb256(table, letters);
  }
  return ~bits_of(WideByteBlock(groups == 0));
}

inline const bool k_has_wide_blocks = host_cpu_level() >= 3;
#endif

// Without the barrier clang joins the blocks as vectors of bits, byte by byte, and takes four times as long.
[[gnu::always_inline]] inline uint64_t placed_at(size_t offset, uint32_t bits) {
  asm("" : "+r"(bits));
  return uint64_t{bits} << offset;
}

}  // namespace stackmend::python
