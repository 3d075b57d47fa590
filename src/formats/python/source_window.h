#pragma once

#include "base/byte_block.h"
#include "base/cpu_level.h"
#include "formats/python/markers.h"

#ifdef STACKMEND_WIDE_BLOCKS
#include <immintrin.h>
#endif

// What the skimmers share. They look at source in windows, with one bit for each byte.
namespace stackmend::python {

constexpr size_t k_window = 64;
constexpr size_t k_lookbehind = 8;  // the letters before a bracket

// The x86-64 level whose vectors are used. Tests lower it, to try the code for older CPUs too.
inline int skimming_level = host_cpu_level();

// The brackets that may be a marker's. Without a table lookup in vectors, that is all of them.
[[gnu::always_inline]] inline uint32_t suspects_among(const ByteBlock& brackets, const char* /*at*/) {
  return bits_of(brackets);
}

#ifdef STACKMEND_WIDE_BLOCKS
// How far before the bracket the letters lie that are tested. The far ones tell `setattr` from `getattr`, and
// `path.append` from any other.
inline constexpr std::array<size_t, 5> k_tested_letters = {1, 2, 3, 7, k_lookbehind};
inline constexpr size_t k_shortest_ending = 3;

// For each of those letters and each value of its low four bits, one bit for every group of endings that
// fits. Over again for every sixteen bytes of a window.
inline constexpr auto k_ending_groups = [] {
  std::array<std::array<unsigned char, k_window>, k_tested_letters.size()> tables{};
  for_each_marker_ending([&](std::string_view ending, size_t group) {
    for (size_t letter = 0; letter < tables.size(); ++letter) {
      const size_t distance = k_tested_letters[letter];
      for (size_t bits = 0; bits < k_window; ++bits) {
        if (distance > ending.size() || ((ending[ending.size() - distance] ^ bits) & 15) == 0)
          tables[letter][bits] |= 1U << group;
      }
    }
  });
  return tables;
}();

[[gnu::target("avx2")]] inline uint32_t suspects_among(const WideByteBlock& brackets, const char* at) {
  using Chars = char __attribute__((vector_size(32)));
  auto groups = reinterpret_cast<Chars>(brackets);
#pragma GCC unroll 5
  for (size_t letter = 0; letter < k_tested_letters.size(); ++letter) {
    Chars table, letters;
    std::memcpy(&table, k_ending_groups[letter].data(), sizeof table);
    std::memcpy(&letters, at - k_tested_letters[letter], sizeof letters);
    // The lookup gives no group for a byte beyond ASCII, which may well stand before a short ending.
    if (k_tested_letters[letter] > k_shortest_ending) letters &= 15;
    groups &= __builtin_ia32_pshufb256(table, letters);
  }
  return ~bits_of(WideByteBlock(groups == 0));
}

// These releases of clang count the full width as a feature of its own.
#if defined(__clang__) && __clang_major__ >= 18 && __clang_major__ <= 21
#define STACKMEND_AVX512 "avx512bw,evex512"
#else
#define STACKMEND_AVX512 "avx512bw"
#endif

// Only for functions that are compiled for AVX-512.
using WholeWindow = signed char __attribute__((vector_size(k_window)));

[[gnu::target(STACKMEND_AVX512)]] inline WholeWindow load_window(const void* bytes) {
  return WholeWindow(_mm512_loadu_si512(bytes));
}

template <char... wanted>
[[gnu::target(STACKMEND_AVX512)]] inline uint64_t places_of(const WholeWindow& bytes) {
  return (_mm512_cmpeq_epi8_mask(__m512i(bytes), _mm512_set1_epi8(wanted)) | ...);
}

[[gnu::target(STACKMEND_AVX512)]] inline uint64_t suspects_among(uint64_t brackets, const char* at) {
  __m512i groups = _mm512_set1_epi8(-1);
#pragma GCC unroll 5
  for (size_t letter = 0; letter < k_tested_letters.size(); ++letter) {
    const WholeWindow letters = load_window(at - k_tested_letters[letter]) & 15;
    groups &= _mm512_shuffle_epi8(_mm512_loadu_si512(k_ending_groups[letter].data()), __m512i(letters));
  }
  return _mm512_mask_test_epi8_mask(brackets, groups, groups);
}
#endif

// Without the barrier clang joins the blocks as vectors of bits, byte by byte, and takes four times as long.
[[gnu::always_inline]] inline uint64_t placed_at(size_t offset, uint32_t bits) {
  asm("" : "+r"(bits));
  return uint64_t{bits} << offset;
}

}  // namespace stackmend::python
