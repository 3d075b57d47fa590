#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <termios.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <tuple>

#include "host/spawn_posix.h"
#include "host/watched_command.h"

namespace stackmend {
namespace {

constexpr std::array k_relayed = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM};
constexpr size_t k_longest_held_line = 64 * 1024;
// More than a pipe holds: what a background job writes after that is not waited for.
constexpr int k_reads_after_end = 32;

// A handler may do little, so it writes the signal's number here for the main loop.
int g_signal_pipe = -1;

void note_signal(int number, siginfo_t* origin, void*) {
  // What the terminal sends reaches the command directly, since it is in the same process group.
#ifdef SI_KERNEL
  const bool from_kernel = origin->si_code == SI_KERNEL;
#else
  // macOS does not tell who sent it.
  const bool from_kernel = origin != nullptr && ::tcgetpgrp(STDERR_FILENO) == ::getpgrp();
#endif
  const bool from_terminal = from_kernel && (number == SIGINT || number == SIGQUIT);
  const int saved = errno;
  const auto byte = static_cast<char>(number);
  if (!from_terminal) std::ignore = ::write(g_signal_pipe, &byte, 1);
  errno = saved;
}

class SignalListener {
 public:
  SignalListener() : m_pipe(open_pipe()) {
    g_signal_pipe = m_pipe.writer.get();
    ::fcntl(g_signal_pipe, F_SETFL, O_NONBLOCK);
    for (const int number : k_relayed) listen_to(number);
    for (const int number : {SIGCHLD, SIGWINCH, SIGPIPE}) listen_to(number);
  }
  SignalListener(const SignalListener&) = delete;
  ~SignalListener() {
    for (const auto& [number, action] : m_previous) ::sigaction(number, &action, nullptr);
  }

  int descriptor() const { return m_pipe.reader.get(); }
  int next() const {
    char number = 0;
    return ::read(descriptor(), &number, 1) == 1 ? number : 0;
  }

 private:
  void listen_to(int number) {
    struct sigaction action {};
    ::sigaction(number, nullptr, &action);
    // As under nohup: the command inherits that a signal is ignored.
    if (action.sa_handler == SIG_IGN && number != SIGCHLD) return;
    m_previous[number] = action;
    action.sa_sigaction = note_signal;
    action.sa_flags = SA_SIGINFO;
    ::sigaction(number, &action, nullptr);
  }

  Channel m_pipe;
  std::map<int, struct sigaction> m_previous;
};

std::optional<Channel> open_terminal_like(int terminal) {
  termios modes{};
  if (::tcgetattr(terminal, &modes) != 0) return std::nullopt;
  Descriptor master(::posix_openpt(O_RDWR | O_NOCTTY));
  ::fcntl(master.get(), F_SETFD, FD_CLOEXEC);
  if (master.get() < 0 || ::grantpt(master.get()) != 0 || ::unlockpt(master.get()) != 0) return std::nullopt;
  Descriptor slave(::open(::ptsname(master.get()), O_RDWR | O_NOCTTY | O_CLOEXEC));
  // The real terminal adds the returns.
  modes.c_oflag &= ~static_cast<tcflag_t>(OPOST);
  if (::tcsetattr(slave.get(), TCSANOW, &modes) != 0) return std::nullopt;
  return Channel{std::move(master), std::move(slave)};
}

// Carries one of the command's streams to where it would have gone.
class Relay {
 public:
  explicit Relay(int destination) : m_destination(destination) {
    std::optional<Channel> terminal = open_terminal_like(destination);
    m_channel = terminal ? std::move(*terminal) : open_pipe();
    ::fcntl(reader(), F_SETFL, O_NONBLOCK);
    copy_window_size();
  }

  int reader() const { return m_channel.reader.get(); }
  Descriptor& writer() { return m_channel.writer; }

  // Whether it changed.
  bool copy_window_size() const {
    winsize size{};
    winsize old{};
    return ::ioctl(m_destination, TIOCGWINSZ, &size) == 0 && ::ioctl(reader(), TIOCGWINSZ, &old) == 0 &&
           ::ioctl(reader(), TIOCSWINSZ, &size) == 0 &&
           (size.ws_col != old.ws_col || size.ws_row != old.ws_row);
  }

  // Whether anything was waiting.
  bool carry(const std::function<void(std::string_view)>& listen) {
    std::array<char, 65536> buffer;
    const ssize_t count = ::read(reader(), buffer.data(), buffer.size());
    if (count < 0 && (errno == EAGAIN || errno == EINTR)) return false;
    const std::string_view bytes(buffer.data(), static_cast<size_t>(std::max<ssize_t>(count, 0)));
    // When nobody reads any more, the command must learn it too.
    if (bytes.empty() || !write_all(bytes)) m_channel.reader.close();
    m_held += bytes;
    const size_t whole = m_held.size() > k_longest_held_line ? m_held.size() : m_held.rfind('\n') + 1;
    listen(std::string_view(m_held).substr(0, whole));
    m_held.erase(0, whole);
    return !bytes.empty();
  }

  void drain(const std::function<void(std::string_view)>& listen) {
    for (int reads = 0; reads < k_reads_after_end && carry(listen);) ++reads;
    if (!m_held.empty()) listen(m_held + "\n");
  }

 private:
  bool write_all(std::string_view bytes) const {
    while (!bytes.empty()) {
      const ssize_t count = ::write(m_destination, bytes.data(), bytes.size());
      if (count < 0 && errno != EINTR && errno != EAGAIN) return false;
      pollfd room{m_destination, POLLOUT, 0};
      if (count < 0) ::poll(&room, 1, -1);
      if (count > 0) bytes.remove_prefix(static_cast<size_t>(count));
    }
    return true;
  }

  int m_destination;
  Channel m_channel;
  std::string m_held;
};

bool streams_go_to_one_place() {
  struct stat output {};
  struct stat errors {};
  return ::fstat(STDOUT_FILENO, &output) == 0 && ::fstat(STDERR_FILENO, &errors) == 0 &&
         output.st_dev == errors.st_dev && output.st_ino == errors.st_ino;
}

void relay_signal(int number, pid_t child, const std::vector<Relay>& relays) {
  bool resized = false;
  for (const Relay& relay : relays) resized |= number == SIGWINCH && relay.copy_window_size();
  if (resized || includes(k_relayed, number)) ::kill(child, number);
}

}  // namespace

ChildEnd watch_command(const WatchRequest& request, const std::function<void(std::string_view)>& listen) {
  std::vector<Relay> relays;
  // One channel for both streams keeps their order.
  if (!request.output_to_errors && !streams_go_to_one_place()) relays.emplace_back(STDOUT_FILENO);
  relays.emplace_back(STDERR_FILENO);
  const SignalListener signals;
  const Spawned child = spawn({.arguments = request.arguments,
                               .variables = request.variables,
                               .working_folder = request.working_folder,
                               .streams = {-1, relays.front().writer().get(), relays.back().writer().get()}});
  if (child.error != 0) return {ChildEnd::Kind::not_started, child.error};
  for (Relay& relay : relays) relay.writer().close();

  while (!has_ended(child.id)) {
    std::vector<pollfd> waiting = {{signals.descriptor(), POLLIN, 0}};
    for (const Relay& relay : relays) waiting.push_back({relay.reader(), POLLIN, 0});
    // The time limit covers a parent that left SIGCHLD blocked.
    if (::poll(waiting.data(), waiting.size(), 500) <= 0) continue;
    if (waiting[0].revents != 0) relay_signal(signals.next(), child.id, relays);
    for (size_t i = 0; i < relays.size(); ++i) {
      if (waiting[i + 1].revents != 0) relays[i].carry(listen);
    }
  }
  for (Relay& relay : relays) relay.drain(listen);
  return wait_for(child.id);
}

bool was_stopped(const ChildEnd& end) {
  return end.kind == ChildEnd::Kind::signalled && (includes(k_relayed, end.number) || end.number == SIGPIPE);
}

bool is_crash(const ChildEnd& end) {
  return end.kind == ChildEnd::Kind::signalled &&
         includes(std::array{SIGSEGV, SIGBUS, SIGILL, SIGABRT, SIGFPE, SIGTRAP}, end.number);
}

int shell_status(const ChildEnd& end) {
  if (end.kind == ChildEnd::Kind::not_started) {
    return end.number == ENOENT ? k_not_found_status : k_not_executable_status;
  }
  return end.kind == ChildEnd::Kind::signalled ? 128 + end.number : end.number;
}

void die_if_stopped(const ChildEnd& end) {
  // SIGQUIT would leave a second core file.
  if (!was_stopped(end) || end.number == SIGQUIT) return;
  std::signal(end.number, SIG_DFL);
  std::raise(end.number);
}

}  // namespace stackmend
