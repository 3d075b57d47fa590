#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <forward_list>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>

#include "base/flat_map.h"
#include "base/single_turn.h"

namespace stackmend {

// A value that is computed on first use, once, by whichever thread asks first.
template <typename Value>
class Lazy {
 public:
  template <typename Compute>
  const Value& get(Compute&& compute) const {
    if (!m_turn.is_done() && m_turn.take()) {
      try {
        m_value.emplace(compute());
      } catch (...) {
        m_turn.give_up();
        throw;
      }
      m_turn.finish();
    }
    return *m_value;
  }

 private:
  mutable SingleTurn m_turn;
  mutable std::optional<Value> m_value;
};

// A Lazy for each key. Values keep their address, and computing one does not hold up the others.
template <typename Value, typename Key = std::string>
class Memo {
  using KeyView = std::conditional_t<std::is_same_v<Key, std::string>, std::string_view, Key>;

 public:
  template <typename Compute>
  const Value& get(const KeyView& key, Compute&& compute) const {
    return slot_for(key).get(compute);
  }

 private:
  struct Slot {
    Slot(const KeyView& view, uint32_t its_hash) : hash(its_hash), key(view) {}

    uint32_t hash;
    Key key;
    Lazy<Value> value;
  };
  using Index = std::vector<std::atomic<const Slot*>>;

  // The cell that holds the key's slot, or else a free one, and what was read there.
  static std::pair<std::atomic<const Slot*>*, const Slot*> search(Index& index, const KeyView& key,
                                                                  uint32_t hash) {
    for (size_t at = hash;; ++at) {
      std::atomic<const Slot*>& cell = index[at & (index.size() - 1)];
      const Slot* slot = cell.load(std::memory_order_acquire);
      if (slot == nullptr || (slot->hash == hash && slot->key == key)) return {&cell, slot};
    }
  }

  // Most keys are known, and finding one takes no lock.
  const Lazy<Value>& slot_for(const KeyView& key) const {
    const uint32_t hash = quick_hash(key);
    Index* index = m_index.load(std::memory_order_acquire);
    const Slot* known = index != nullptr ? search(*index, key, hash).second : nullptr;
    return (known != nullptr ? *known : add(key, hash)).value;
  }

  [[gnu::noinline]] const Slot& add(const KeyView& key, uint32_t hash) const {
    const std::lock_guard lock(m_mutex);
    if (m_indexes.empty() || 2 * m_count >= m_indexes.front().size()) {
      Index& larger = m_indexes.emplace_front(std::max<size_t>(64, 8 * m_count));
      for (const Slot& slot : m_slots)
        search(larger, slot.key, slot.hash).first->store(&slot, std::memory_order_relaxed);
      m_index.store(&larger, std::memory_order_release);
    }
    const auto [cell, known] = search(m_indexes.front(), key, hash);
    if (known != nullptr) return *known;
    ++m_count;
    cell->store(&m_slots.emplace_front(key, hash), std::memory_order_release);
    return m_slots.front();
  }

  mutable std::atomic<Index*> m_index = nullptr;
  mutable std::mutex m_mutex;
  mutable std::forward_list<Slot> m_slots;
  mutable std::forward_list<Index> m_indexes;  // the latest first; a reader may still be in an older one
  mutable size_t m_count = 0;
};

// The same for keys that count up from 0, with neither hashing nor a lock.
template <typename Value>
class NumberedMemo {
 public:
  template <typename Compute>
  const Value& get(uint32_t number, Compute&& compute) const {
    // Each row has twice as many pages as the one before.
    const size_t page_number = number / k_page + 1;
    const size_t length = std::bit_floor(page_number);
    const auto& row =
        m_rows[std::countr_zero(length)].get([&] { return std::make_unique<Lazy<Page>[]>(length); });
    const Page& page = row[page_number - length].get([] { return std::make_unique<Lazy<Value>[]>(k_page); });
    return page[number % k_page].get(compute);
  }

 private:
  static constexpr size_t k_page = 64;
  using Page = std::unique_ptr<Lazy<Value>[]>;

  std::array<Lazy<std::unique_ptr<Lazy<Page>[]>>, 27> m_rows;
};

}  // namespace stackmend
