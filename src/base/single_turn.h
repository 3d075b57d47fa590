#pragma once

#include <atomic>
#include <cstdint>

namespace stackmend {

// Lets one thread do something while the others wait for it. There is one for each of many thousand values,
// so it is a byte: a mutex has forty, and std::call_once makes a system call every time.
class SingleTurn {
 public:
  bool is_done() const { return m_state.load(std::memory_order_acquire) == State::done; }
  // Whether the work is this thread's, which must then finish or give up. If not, it is done.
  bool take();
  void finish() { m_state.store(State::done, std::memory_order_release); }
  void give_up() { m_state.store(State::free, std::memory_order_release); }

 private:
  enum class State : uint8_t { free, taken, done };

  std::atomic<State> m_state = State::free;
};

}  // namespace stackmend
