#pragma once

#include <algorithm>

#include "base/byte_block.h"

// memchr and memcmp, a block at a time, for a C library that has only slow ones. They must call neither.
namespace stackmend {

// It reads whole aligned blocks, which may hold other bytes too but never reach into another page.
[[gnu::no_sanitize_address]] inline const char* find_byte(const char* bytes, size_t size, char wanted) {
  using AnyBlock [[gnu::may_alias]] = ByteBlock;
  if (size == 0) return nullptr;
  const size_t skipped = reinterpret_cast<uintptr_t>(bytes) % sizeof(ByteBlock);
  uint32_t kept = ~0U << skipped;
  for (const char* block = bytes - skipped;; kept = ~0U) {
    const ByteBlock matches = *reinterpret_cast<const AnyBlock*>(block) == static_cast<signed char>(wanted);
    if (const uint32_t bits = bits_of(matches) & kept) {
      const char* found = block + std::countr_zero(bits);
      return static_cast<size_t>(found - bytes) < size ? found : nullptr;
    }
    block += sizeof(ByteBlock);
    if (static_cast<size_t>(block - bytes) >= size) return nullptr;
  }
}

[[gnu::always_inline]] inline int compare_bytes(const char* left, const char* right, size_t size) {
  const auto order_at = [&](size_t at) {
    return static_cast<unsigned char>(left[at]) - static_cast<unsigned char>(right[at]);
  };
  // The last word overlaps the one before it.
  const auto by_words = [&]<typename Word>(Word one, Word other) {
    for (size_t at = 0;; at = std::min(at + sizeof one, size - sizeof one)) {
      std::memcpy(&one, left + at, sizeof one);
      std::memcpy(&other, right + at, sizeof one);
      if (one != other) return order_at(at + std::countr_zero(one ^ other) / 8);
      if (at == size - sizeof one) return 0;
    }
  };
  if (size >= 8) return by_words(uint64_t{}, uint64_t{});
  if (size >= 4) return by_words(uint32_t{}, uint32_t{});
  for (size_t at = 0; at < size; ++at) {
    if (left[at] != right[at]) return order_at(at);
  }
  return 0;
}

}  // namespace stackmend
