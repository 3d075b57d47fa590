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

namespace stackmend {

// A value that is computed on first use, once, by whichever thread asks first.
template <typename Value>
class Lazy {
 public:
  template <typename Compute>
  const Value& get(Compute&& compute) const {
    // Not std::call_once, which makes a system call for every value.
    if (!m_is_ready.load(std::memory_order_acquire)) {
      const std::lock_guard lock(m_mutex);
      if (!m_value) m_value.emplace(compute());
      m_is_ready.store(true, std::memory_order_release);
    }
    return *m_value;
  }

 private:
  mutable std::mutex m_mutex;
  mutable std::atomic<bool> m_is_ready = false;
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
    explicit Slot(const KeyView& view) : key(view) {}

    Key key;
    Lazy<Value> value;
  };

  const Lazy<Value>& slot_for(const KeyView& key) const {
    const std::lock_guard lock(m_mutex);
    if (const Slot* const* known = m_index.find(key)) return (*known)->value;
    const Slot& slot = m_slots.emplace_front(key);
    m_index.insert(slot.key, &slot);
    return slot.value;
  }

  mutable std::mutex m_mutex;
  mutable std::forward_list<Slot> m_slots;
  mutable FlatMap<KeyView, const Slot*> m_index;
};

// The same for keys that count up from 0, with neither hashing nor a lock.
template <typename Value>
class NumberedMemo {
 public:
  template <typename Compute>
  const Value& get(uint32_t number, Compute&& compute) const {
    // Each row is twice as long as the one before.
    const size_t shifted = number + k_first_row;
    const size_t length = std::bit_floor(shifted);
    const auto& row = m_rows[std::countr_zero(length / k_first_row)].get(
        [&] { return std::make_unique<Lazy<Value>[]>(length); });
    return row[shifted - length].get(compute);
  }

 private:
  static constexpr size_t k_first_row = 64;

  std::array<Lazy<std::unique_ptr<Lazy<Value>[]>>, 27> m_rows;
};

}  // namespace stackmend
