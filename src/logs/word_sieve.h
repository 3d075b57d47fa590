#pragma once

#include <bitset>
#include <cstdint>
#include <functional>

#include "base/text.h"

namespace stackmend {

// A byte as the sieve compares it: a letter in lower case, or zero for white space and punctuation.
char squeezed(char c);

struct WordHit {
  size_t tag = 0;
  size_t offset = 0;  // of the word's first byte
};

// Finds hundreds of words in one pass, whatever spaces, punctuation and line breaks lie inside them.
// It hashes every five bytes of the squeezed text into a bit table, and compares only where a bit is set.
class WordSieve {
 public:
  static constexpr size_t k_shortest_word = 5;

  // Each word is squeezed, and comes with the tag that its hits get.
  explicit WordSieve(std::vector<std::pair<std::string, size_t>> words);

  // In the order of the text. Of the hits with one tag on lines that differ only in their numbers, it
  // keeps the first few and the last, so that a flood costs little.
  std::vector<WordHit> find(std::string_view text,
                            const std::function<bool(const WordHit&)>& is_wanted = nullptr) const;

 private:
  static constexpr int k_hash_bits = 18;

  struct Entry {
    uint32_t hash;
    uint32_t lead;  // how far into the word the hashed bytes start
    uint32_t word;
  };

  static uint32_t hash_at(const char* bytes);
  std::vector<WordHit> find_squeezed(std::string_view text) const;

  std::vector<std::pair<std::string, size_t>> m_words;
  std::vector<Entry> m_entries;  // sorted by hash
  std::bitset<size_t{1} << k_hash_bits> m_hashes;
};

}  // namespace stackmend
