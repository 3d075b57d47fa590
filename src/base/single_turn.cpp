#include "base/single_turn.h"

#include <chrono>
#include <thread>

namespace stackmend {

bool SingleTurn::take() {
  // Most turns end sooner than a sleeping thread could be woken. One that waits for a disk does not.
  constexpr int k_eager_tries = 1000;
  for (int tries = 0;; tries += tries < k_eager_tries ? 1 : 0) {
    State seen = m_state.load(std::memory_order_acquire);
    if (seen == State::done) return false;
    if (seen == State::free && m_state.compare_exchange_strong(seen, State::taken, std::memory_order_acquire))
      return true;
    tries < k_eager_tries ? std::this_thread::yield()
                          : std::this_thread::sleep_for(std::chrono::microseconds(100));
  }
}

}  // namespace stackmend
