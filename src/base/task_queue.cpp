#include "base/task_queue.h"

#include <algorithm>
#include <system_error>
#include <thread>
#include <vector>

namespace stackmend {

void TaskQueue::add(std::function<void()> task) {
  {
    const std::lock_guard lock(m_mutex);
    m_waiting.push_back(std::move(task));
  }
  m_changed.notify_one();
}

void TaskQueue::run() {
  // Beyond a few threads the shared caches' locks cost more than the cores give.
  constexpr unsigned k_most_threads = 8;
  std::vector<std::thread> threads;
  try {
    for (unsigned i = 1; i < std::min(std::thread::hardware_concurrency(), k_most_threads); ++i) {
      threads.emplace_back([this] { work(); });
    }
  } catch (const std::system_error&) {
    // A process limit only makes the work slower.
  }
  work();
  for (std::thread& thread : threads) thread.join();
  if (m_failure) std::rethrow_exception(m_failure);
}

void TaskQueue::work() {
  std::unique_lock lock(m_mutex);
  while (true) {
    m_changed.wait(lock, [this] { return !m_waiting.empty() || m_running == 0; });
    if (m_waiting.empty()) break;
    const std::function<void()> task = std::move(m_waiting.front());
    m_waiting.pop_front();
    ++m_running;
    lock.unlock();
    std::exception_ptr failure;
    try {
      task();
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    --m_running;
    if (!m_failure) m_failure = failure;
  }
  m_changed.notify_all();
}

void release_in_background(std::shared_ptr<const void> owner) {
  try {
    std::thread([last = std::move(owner)] {}).detach();
  } catch (const std::system_error&) {
    // Without a thread it has just been freed here.
  }
}

void parallel_for(size_t count, const std::function<void(size_t)>& task) {
  TaskQueue queue;
  for (size_t i = 0; i < count; ++i) queue.add([&task, i] { task(i); });
  queue.run();
}

}  // namespace stackmend
