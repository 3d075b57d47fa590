#pragma once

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
    std::call_once(m_once, [&] { m_value.emplace(compute()); });
    return *m_value;
  }

 private:
  mutable std::once_flag m_once;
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
