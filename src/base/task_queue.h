#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>

namespace stackmend {

// Work for all cores. A running task may add more.
class TaskQueue {
 public:
  void add(std::function<void()> task);
  // For work that goes on with what is in memory now, and frees it.
  void add_first(std::function<void()> task);
  // For work that fills the time when there is no other.
  void add_spare(std::function<void()> task);
  // Returns when no task is left, and throws what the first failing one threw.
  void run();

 private:
  friend void parallel_for(size_t count, const std::function<void(size_t)>& task);

  enum class Until { all_begun, all_ended };

  void work(Until until = Until::all_ended);

  std::mutex m_mutex;
  std::condition_variable m_changed;
  std::deque<std::function<void()>> m_waiting;
  std::deque<std::function<void()>> m_spare;
  size_t m_running = 0;
  std::exception_ptr m_failure;
};

// Inside a task it starts no thread, and shares the work with those of that task's queue.
void parallel_for(size_t count, const std::function<void(size_t)>& task);

}  // namespace stackmend
