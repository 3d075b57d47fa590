#pragma once

#include <future>
#include <thread>

// Linux often starts a thread on the core of the one that made it, and lets the two take turns there for
// milliseconds while another core is idle.
namespace stackmend {

// `host` fills it in at the start, where the system has such calls.
struct CoreControl {
  int (*current)() = [] { return -1; };
  // Moves this thread away if it is on that core. It may come back later.
  void (*leave)(int core) = [](int) {};
};
inline CoreControl core_control;

// `launch` starts a thread for the function that it is given, which does `work` on another core.
template <typename Launch, typename Work>
auto launch_on_other_core(const Launch& launch, Work work) {
  auto launched = launch([core = core_control.current(), work = std::move(work)] {
    core_control.leave(core);
    return work();
  });
  // The new thread can only leave once it has run.
  std::this_thread::yield();
  return launched;
}

template <typename Work>
auto async_on_other_core(Work work) {
  return launch_on_other_core([](auto run) { return std::async(std::move(run)); }, std::move(work));
}

}  // namespace stackmend
