#include "logs/word_sieve.h"

#include <array>
#include <bit>
#include <cstring>
#include <stdexcept>
#include <unordered_map>

#include "logs/punctuation.h"

namespace stackmend {
namespace {

constexpr size_t k_padding = sizeof(uint64_t);
constexpr size_t k_repeats_kept = 3;
constexpr size_t k_line_reach = 200;
// A mark after this many bytes lets a position in the squeezed text be traced back quickly.
constexpr size_t k_mark_spacing = 64;

constexpr std::array<char, 256> k_squeezed = [] {
  std::array<char, 256> table{};
  for (size_t byte = 0; byte < table.size(); ++byte) {
    const auto c = static_cast<char>(byte);
    if (byte >= 0x80 || is_digit(c)) table[byte] = c;
    if (is_letter(c)) table[byte] = static_cast<char>(c | 0x20);
  }
  for (const auto& [fancy, plain] : k_plain_punctuation) {
    for (const char c : fancy) table[static_cast<unsigned char>(c)] = 0;
  }
  return table;
}();

constexpr std::array<uint8_t, 256> k_rarity = [] {
  constexpr std::string_view k_by_frequency = "eotirnlscadupmfbhgywvkx0123456789jqz";
  std::array<uint8_t, 256> table{};
  table.fill(k_by_frequency.size());
  for (uint8_t rank = 0; const char c : k_by_frequency) table[static_cast<unsigned char>(c)] = rank++;
  return table;
}();

// Where the five rarest neighbouring bytes of the word start.
size_t rarest_part(std::string_view word) {
  size_t best = 0;
  int best_rarity = 0;
  int rarity = 0;
  for (size_t end = 0; end < word.size(); ++end) {
    rarity += k_rarity[static_cast<unsigned char>(word[end])];
    if (end + 1 < WordSieve::k_shortest_word) continue;
    const size_t begin = end + 1 - WordSieve::k_shortest_word;
    if (rarity > best_rarity) std::tie(best, best_rarity) = std::pair(begin, rarity);
    rarity -= k_rarity[static_cast<unsigned char>(word[begin])];
  }
  return best;
}

// The same for lines that differ only in their numbers.
uint64_t likeness(std::string_view text, const WordHit& hit) {
  size_t begin = hit.offset;
  while (begin > 0 && hit.offset - begin < k_line_reach && text[begin - 1] != '\n') --begin;
  uint64_t hash = hit.tag;
  for (const char c : text.substr(begin, 2 * k_line_reach)) {
    if (c == '\n') break;
    if (!is_digit(c)) hash = hash * 31 + static_cast<unsigned char>(c);
  }
  return hash;
}

std::vector<WordHit> without_floods(std::string_view text, const std::vector<WordHit>& hits) {
  std::vector<WordHit> kept;
  std::unordered_map<uint64_t, std::pair<size_t, size_t>> seen;  // how often, and where the last is kept
  for (const WordHit& hit : hits) {
    auto& [count, last] = seen[likeness(text, hit)];
    if (count++ <= k_repeats_kept) {
      last = kept.size();
      kept.emplace_back();
    }
    kept[last] = hit;
  }
  std::stable_sort(kept.begin(), kept.end(),
                   [](const auto& a, const auto& b) { return a.offset < b.offset; });
  return kept;
}

}  // namespace

char squeezed(char c) { return k_squeezed[static_cast<unsigned char>(c)]; }

WordSieve::WordSieve(std::vector<std::pair<std::string, size_t>> words) : m_words(std::move(words)) {
  for (uint32_t index = 0; const auto& [word, tag] : m_words) {
    if (word.size() < k_shortest_word) throw std::logic_error("too short for the sieve: " + word);
    const size_t lead = rarest_part(word);
    std::array<char, k_padding> part{};
    word.copy(part.data(), k_shortest_word, lead);
    m_entries.push_back({hash_at(part.data()), static_cast<uint32_t>(lead), index++});
    m_hashes.set(m_entries.back().hash);
  }
  std::sort(m_entries.begin(), m_entries.end(), [](const Entry& a, const Entry& b) {
    return std::tie(a.hash, a.word) < std::tie(b.hash, b.word);
  });
}

uint32_t WordSieve::hash_at(const char* bytes) {
  static_assert(std::endian::native == std::endian::little);
  // The factor's low zeros push the bytes after the fifth out of the product.
  constexpr uint64_t k_factor = 0x9E3779B97FULL << (64 - 8 * k_shortest_word);
  uint64_t value = 0;
  std::memcpy(&value, bytes, sizeof value);
  return static_cast<uint32_t>(value * k_factor >> (64 - k_hash_bits));
}

std::vector<WordHit> WordSieve::find_squeezed(std::string_view text) const {
  std::vector<WordHit> hits;
  for (size_t at = 0; at < text.size(); ++at) {
    const uint32_t hash = hash_at(text.data() + at);
    if (!m_hashes[hash]) [[likely]] {
      continue;
    }
    auto entry = std::partition_point(m_entries.begin(), m_entries.end(),
                                      [&](const Entry& each) { return each.hash < hash; });
    for (; entry != m_entries.end() && entry->hash == hash; ++entry) {
      const auto& [word, tag] = m_words[entry->word];
      if (at >= entry->lead && text.substr(at - entry->lead).starts_with(word)) {
        hits.push_back({tag, at - entry->lead});
      }
    }
  }
  return hits;
}

std::vector<WordHit> WordSieve::find(std::string_view text,
                                     const std::function<bool(const WordHit&)>& is_wanted) const {
  thread_local std::string buffer;
  if (buffer.size() < text.size() + k_padding) buffer.resize(text.size() + k_padding);
  char* const letters = buffer.data();
  std::vector<size_t> marks;
  marks.reserve(text.size() / k_mark_spacing + 1);
  size_t length = 0;
  for (size_t begin = 0; begin < text.size(); begin += k_mark_spacing) {
    marks.push_back(length);
    for (const char c : text.substr(begin, k_mark_spacing)) {
      const char letter = squeezed(c);
      letters[length] = letter;
      length += letter != 0 ? 1 : 0;
    }
  }
  std::vector<WordHit> hits = find_squeezed({letters, length});
  for (WordHit& hit : hits) {
    const auto mark = std::upper_bound(marks.begin(), marks.end(), hit.offset) - 1;
    size_t to_pass = hit.offset - *mark;
    hit.offset = static_cast<size_t>(mark - marks.begin()) * k_mark_spacing;
    while (squeezed(text[hit.offset]) == 0 || to_pass-- > 0) ++hit.offset;
  }
  if (is_wanted) std::erase_if(hits, std::not_fn(is_wanted));
  return without_floods(text, hits);
}

}  // namespace stackmend
