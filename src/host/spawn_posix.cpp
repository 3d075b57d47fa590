#include "host/spawn_posix.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>

#include <cerrno>
#include <csignal>
#include <memory>
#include <mutex>
#include <system_error>

namespace stackmend {
namespace {

#ifdef __APPLE__
// Held while a new pipe could still be inherited by another thread's child.
std::mutex g_inheritance;
#endif

std::vector<char*> pointers_to(const Strings& texts) {
  std::vector<char*> pointers;
  for (const std::string& text : texts) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

Channel open_pipe() {
  std::array<int, 2> ends{};
#ifdef __APPLE__
  // It has no pipe2.
  const std::lock_guard lock(g_inheritance);
  const bool is_open = ::pipe(ends.data()) == 0 && ::fcntl(ends[0], F_SETFD, FD_CLOEXEC) == 0 &&
                       ::fcntl(ends[1], F_SETFD, FD_CLOEXEC) == 0;
#else
  const bool is_open = ::pipe2(ends.data(), O_CLOEXEC) == 0;
#endif
  if (!is_open) throw std::system_error(errno, std::generic_category(), "pipe");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

bool write_whole(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR && errno != EAGAIN) return false;
    pollfd room{descriptor, POLLOUT, 0};
    if (count < 0) ::poll(&room, 1, -1);
    if (count > 0) bytes.remove_prefix(static_cast<size_t>(count));
  }
  return true;
}

void close_all_but(int first, int second) {
  // The limit on descriptors may be a billion, and those in use are low.
  constexpr int k_most_descriptors = 1024;
  for (int descriptor = 0; descriptor < k_most_descriptors; ++descriptor) {
    if (descriptor != first && descriptor != second) ::close(descriptor);
  }
}

std::thread thread_without_signals(std::function<void()> work) {
  sigset_t all;
  sigset_t previous;
  sigfillset(&all);
  // Or a job in the background could write to a terminal that forbids it.
  sigdelset(&all, SIGTTOU);
  ::pthread_sigmask(SIG_BLOCK, &all, &previous);
  const std::shared_ptr<void> restore(nullptr,
                                      [&](void*) { ::pthread_sigmask(SIG_SETMASK, &previous, nullptr); });
  return std::thread(std::move(work));
}

Spawned spawn(const SpawnRequest& request) {
  if (request.arguments.empty()) return {.error = EINVAL};
  const auto path = request.variables.find("PATH");
  const std::optional<std::string> program = find_program(
      request.arguments.front(), path == request.variables.end() ? "/usr/bin:/bin" : path->second);
  if (!program) return {.error = ENOENT};
  Strings variables;
  for (const auto& [name, value] : request.variables) variables.push_back(name + "=" + value);

  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  for (size_t stream = 0; stream < request.streams.size(); ++stream) {
    if (request.streams[stream] < 0) continue;
    ::posix_spawn_file_actions_adddup2(&actions, request.streams[stream], static_cast<int>(stream));
  }
  for (const int number : request.filled)
    ::posix_spawn_file_actions_addopen(&actions, number, request.filler.c_str(), O_RDONLY, 0);
  if (!request.working_directory.empty()) {
    ::posix_spawn_file_actions_addchdir_np(&actions, request.working_directory.c_str());
  }
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  sigset_t none;
  sigemptyset(&none);
  ::posix_spawnattr_setsigmask(&attributes,
                               request.blocked_signals != nullptr ? request.blocked_signals : &none);
  ::posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSIGMASK | (request.own_group ? POSIX_SPAWN_SETPGROUP : 0));

#ifdef __APPLE__
  const std::lock_guard lock(g_inheritance);
#endif
  Spawned child;
  child.error = ::posix_spawn(&child.id, program->c_str(), &actions, &attributes,
                              pointers_to(request.arguments).data(), pointers_to(variables).data());
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&actions);
  return child;
}

bool has_ended(pid_t child) {
  siginfo_t state{};
  return ::waitid(P_PID, static_cast<id_t>(child), &state, WEXITED | WNOHANG | WNOWAIT) != 0 ||
         state.si_pid != 0;
}

ChildEnd wait_for(pid_t child) {
  int status = 0;
  while (::waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) return {ChildEnd::Kind::not_started, errno};
  }
  if (WIFSIGNALED(status)) return {ChildEnd::Kind::signalled, WTERMSIG(status)};
  return {ChildEnd::Kind::exited, WEXITSTATUS(status)};
}

}  // namespace stackmend
