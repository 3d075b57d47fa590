#pragma once

#include <cstdint>
#include <cstring>
#include <functional>
#include <string_view>
#include <utility>
#include <vector>

namespace stackmend {

// Folds the two halves of a wide product, which spreads every bit of either factor.
inline uint64_t mix_bits(uint64_t left, uint64_t right) {
  const __uint128_t product = __uint128_t{left ^ 0x9E3779B97F4A7C15} * (right ^ 0xD1B54A32D192ED03);
  return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
}

// Most keys are short names, which this takes in two loads.
inline uint32_t quick_hash(std::string_view text) {
  const auto load = [&]<typename Word>(Word word, size_t at) {
    std::memcpy(&word, text.data() + at, sizeof word);
    return uint64_t{word};
  };
  const size_t size = text.size();
  uint64_t first = 0;
  uint64_t last = 0;
  uint64_t seed = size;
  if (size >= 8) {
    size_t at = 0;
    for (; at + 16 < size; at += 16) seed = mix_bits(load(seed, at) ^ seed, load(seed, at + 8));
    first = load(first, size < 16 ? 0 : size - 16);
    last = load(last, size - 8);
  } else if (size >= 4) {
    first = load(uint32_t{}, 0) << 32;
    last = load(uint32_t{}, size - 4);
  } else if (size > 0) {
    last = load(uint8_t{}, 0) << 16 | load(uint8_t{}, size / 2) << 8 | load(uint8_t{}, size - 1);
  }
  return static_cast<uint32_t>(mix_bits(first ^ seed, last));
}

template <typename Key>
uint32_t quick_hash(const Key& key) {
  return static_cast<uint32_t>(mix_bits(std::hash<Key>()(key), 0));
}

// A hash map that only grows, and so needs no allocation for each entry. It iterates in the order of
// insertion. An insertion may move the values.
template <typename Key, typename Value>
class FlatMap {
 public:
  bool empty() const { return m_entries.empty(); }
  auto begin() { return m_entries.begin(); }
  auto end() { return m_entries.end(); }

  // Null if the key is absent.
  const Value* find(const Key& key) const {
    const uint32_t position = empty() ? 0 : m_slots[slot_of(key, quick_hash(key))].position;
    return position == 0 ? nullptr : &m_entries[position - 1].second;
  }
  bool contains(const Key& key) const { return find(key) != nullptr; }

  // The key's value, and whether it is new. A known key keeps the value that it has.
  std::pair<Value*, bool> insert(const Key& key, const Value& value = {}) {
    if (2 * m_entries.size() >= m_slots.size()) reserve(4 * m_entries.size());
    const uint32_t hash = quick_hash(key);
    Slot& slot = m_slots[slot_of(key, hash)];
    if (slot.position != 0) return {&m_entries[slot.position - 1].second, false};
    slot = {hash, static_cast<uint32_t>(m_entries.size() + 1)};
    return {&m_entries.emplace_back(key, value).second, true};
  }
  Value& operator[](const Key& key) { return *insert(key).first; }

  void reserve(size_t count) {
    size_t size = 32;
    while (size < 2 * count) size *= 2;
    if (size <= m_slots.size()) return;
    m_entries.reserve(size / 2);
    for (const Slot& slot : std::exchange(m_slots, std::vector<Slot>(size))) {
      if (slot.position == 0) continue;
      size_t at = slot.hash & (size - 1);
      while (m_slots[at].position != 0) at = (at + 1) & (size - 1);
      m_slots[at] = slot;
    }
  }

 private:
  struct Slot {
    uint32_t hash;
    uint32_t position;  // counted from 1; 0 in a free slot
  };

  size_t slot_of(const Key& key, uint32_t hash) const {
    const size_t mask = m_slots.size() - 1;
    for (size_t at = hash & mask;; at = (at + 1) & mask) {
      const Slot& slot = m_slots[at];
      if (slot.position == 0 || (slot.hash == hash && m_entries[slot.position - 1].first == key)) return at;
    }
  }

  std::vector<std::pair<Key, Value>> m_entries;
  std::vector<Slot> m_slots;
};

}  // namespace stackmend
