#include "base/task_queue.h"

#ifdef __APPLE__
#include <pthread.h>
#endif

#include <algorithm>
#include <deque>
#include <system_error>
#include <thread>
#include <utility>

namespace stackmend {
namespace {

#ifdef __APPLE__
// There a std::thread gets half a megabyte of stack, too little for a long chain of imports.
class WorkerThread {
 public:
  explicit WorkerThread(std::function<void()> work) : m_work(std::move(work)) {
    pthread_attr_t attributes;
    ::pthread_attr_init(&attributes);
    ::pthread_attr_setstacksize(&attributes, size_t{8} << 20);
    const auto start = [](void* self) -> void* {
      static_cast<WorkerThread*>(self)->m_work();
      return nullptr;
    };
    const int error = ::pthread_create(&m_thread, &attributes, start, this);
    ::pthread_attr_destroy(&attributes);
    if (error != 0) throw std::system_error(error, std::generic_category());
  }

  void join() { ::pthread_join(m_thread, nullptr); }

 private:
  std::function<void()> m_work;
  pthread_t m_thread{};
};
#else
using WorkerThread = std::thread;
#endif

thread_local TaskQueue* t_running_queue = nullptr;

unsigned thread_count() {
  // Beyond a few threads the shared caches' locks cost more than the cores give.
  constexpr unsigned k_most_threads = 8;
  static const unsigned count = std::min(std::thread::hardware_concurrency(), k_most_threads);
  return count;
}

}  // namespace

void TaskQueue::add(std::function<void()> task) {
  {
    const std::lock_guard lock(m_mutex);
    m_waiting.push_back(std::move(task));
  }
  m_changed.notify_one();
}

void TaskQueue::add_first(std::function<void()> task) {
  {
    const std::lock_guard lock(m_mutex);
    m_waiting.push_front(std::move(task));
  }
  m_changed.notify_one();
}

void TaskQueue::add_spare(std::function<void()> task) {
  {
    const std::lock_guard lock(m_mutex);
    m_spare.push_back(std::move(task));
  }
  m_changed.notify_one();
}

void TaskQueue::run() {
  std::deque<WorkerThread> threads;
  try {
    for (unsigned i = 1; i < thread_count(); ++i) threads.emplace_back([this] { work(); });
  } catch (const std::system_error&) {
    // A process limit only makes the work slower.
  }
  work();
  for (WorkerThread& thread : threads) thread.join();
  if (m_failure) std::rethrow_exception(m_failure);
}

void TaskQueue::work(Until until) {
  TaskQueue* const outer = std::exchange(t_running_queue, this);
  std::unique_lock lock(m_mutex);
  while (true) {
    if (until == Until::all_ended)
      m_changed.wait(lock, [this] { return !m_waiting.empty() || !m_spare.empty() || m_running == 0; });
    std::deque<std::function<void()>>& tasks = m_waiting.empty() ? m_spare : m_waiting;
    if (tasks.empty()) break;
    const std::function<void()> task = std::move(tasks.front());
    tasks.pop_front();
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
  t_running_queue = outer;
}

void parallel_for(size_t count, const std::function<void(size_t)>& task) {
  const auto queue = std::make_shared<TaskQueue>();
  for (size_t i = 0; i < count; ++i) queue->add([&task, i] { task(i); });
  if (t_running_queue == nullptr) return queue->run();
  // Every core has a thread already, so those help. One that comes late finds nothing to do.
  for (unsigned i = 1; i < thread_count(); ++i)
    t_running_queue->add_first([queue] { queue->work(TaskQueue::Until::all_begun); });
  queue->work();
  if (queue->m_failure) std::rethrow_exception(queue->m_failure);
}

}  // namespace stackmend
