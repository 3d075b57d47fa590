#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>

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
 public:
  template <typename Compute>
  const Value& get(const Key& key, Compute&& compute) const {
    std::unique_lock lock(m_mutex);
    const Lazy<Value>& slot = m_slots[key];
    lock.unlock();
    return slot.get(compute);
  }

 private:
  mutable std::mutex m_mutex;
  mutable std::unordered_map<Key, Lazy<Value>> m_slots;
};

}  // namespace stackmend
