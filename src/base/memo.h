#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>

namespace stackmend {

// A value that is computed on first use, once, by whichever thread asks first. Not by std::call_once: with
// GCC's library, a computation that throws can abort a static program or hang the next caller.
template <typename Value>
class Lazy {
 public:
  template <typename Compute>
  const Value& get(Compute&& compute) const {
    if (m_state == State::done || !take_turn()) return *m_value;
    try {
      m_value.emplace(compute());
    } catch (...) {
      end_turn(State::empty);
      throw;
    }
    end_turn(State::done);
    return *m_value;
  }

 private:
  enum class State { empty, computing, done };

  // False once another thread has computed the value.
  bool take_turn() const {
    for (State seen = State::empty; !m_state.compare_exchange_strong(seen, State::computing);
         seen = State::empty) {
      if (seen == State::done) return false;
      m_state.wait(State::computing);
    }
    return true;
  }

  void end_turn(State state) const {
    m_state = state;
    m_state.notify_all();
  }

  mutable std::atomic<State> m_state = State::empty;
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
  struct Hash : std::hash<KeyView> {
    using is_transparent = void;
  };
  // Threads that ask for different keys seldom wait for each other.
  struct Shard {
    std::mutex mutex;
    std::unordered_map<Key, Lazy<Value>, Hash, std::equal_to<>> slots;
  };

  const Lazy<Value>& slot_for(const KeyView& key) const {
    Shard& shard = m_shards[Hash()(key) % m_shards.size()];
    const std::lock_guard lock(shard.mutex);
    const auto known = shard.slots.find(key);
    return known != shard.slots.end() ? known->second : shard.slots[Key(key)];
  }

  mutable std::array<Shard, 17> m_shards;  // a prime, since the hash of a pointer may be its address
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
