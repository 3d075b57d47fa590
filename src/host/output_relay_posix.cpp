#include "host/output_relay_posix.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <termios.h>

#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdlib>
#include <tuple>

namespace stackmend {
namespace {

using OutputBuffer = std::array<char, 65536>;

constexpr size_t k_longest_held_line = 64 * 1024;
// More than a pipe holds: what a background job writes after that is not waited for.
constexpr int k_reads_after_end = 32;
constexpr int k_read_back_milliseconds = 50;
// Of a file that grows faster than it is read, only the end is.
constexpr off_t k_most_read_behind = 64 << 20;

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

Descriptor reopen_to_read(int file) {
#ifdef __APPLE__
  std::array<char, PATH_MAX> path{};
  ::fcntl(file, F_GETPATH, path.data());
#else
  const std::string path = "/proc/self/fd/" + std::to_string(file);
#endif
  return Descriptor(::open(path.data(), O_RDONLY | O_CLOEXEC));
}

// Such as /dev/full or a disk. /dev/null takes everything, so nothing changes if it is read on the way.
bool may_refuse_output(int destination, const struct stat& status) {
  struct stat null {};
  const bool is_null = ::stat("/dev/null", &null) == 0 && null.st_rdev == status.st_rdev;
  const bool is_device = S_ISCHR(status.st_mode) || S_ISBLK(status.st_mode);
  return (::fcntl(destination, F_GETFL) & O_ACCMODE) == O_RDONLY ||
         (is_device && !is_null && ::isatty(destination) == 0);
}

bool holds_unread_bytes(const Descriptor& pipe) {
  int count = 0;
  return ::ioctl(pipe.get(), FIONREAD, &count) == 0 && count > 0;
}

}  // namespace

OutputRelay::OutputRelay(int destination, Listener listen)
    : m_destination(destination), m_listen(std::move(listen)) {
  choose_route();
  if (m_route == Route::unseen) return;
  m_thread = thread_without_signals(
      [this] { m_route == Route::carried ? carry_until_finished() : read_back_until_finished(); });
}

void OutputRelay::choose_route() {
  struct stat status {};
  ::fstat(m_destination, &status);
  if (may_refuse_output(m_destination, status)) {
    m_route = Route::unseen;
    return;
  }
  if (S_ISREG(status.st_mode)) m_channel.reader = reopen_to_read(m_destination);
  if (m_channel.reader.get() >= 0) {
    m_route = Route::read_back;
    const bool appends = (::fcntl(m_destination, F_GETFL) & O_APPEND) != 0;
    ::lseek(m_channel.reader.get(), appends ? status.st_size : ::lseek(m_destination, 0, SEEK_CUR), SEEK_SET);
    return;
  }
#ifdef __linux__
  // Only here does a pipe's writing end show what is unread. Elsewhere the source is closed a write later.
  m_closes_with_destination = S_ISFIFO(status.st_mode);
#endif
  std::optional<Channel> terminal = open_terminal_like(m_destination);
  m_channel = terminal ? std::move(*terminal) : open_pipe();
  ::fcntl(m_channel.reader.get(), F_SETFL, O_NONBLOCK);
  copy_window_size();
}

bool OutputRelay::copy_window_size() const {
  const std::lock_guard lock(m_source_mutex);
  const int source = m_channel.reader.get();
  winsize size{};
  winsize old{};
  return ::ioctl(m_destination, TIOCGWINSZ, &size) == 0 && ::ioctl(source, TIOCGWINSZ, &old) == 0 &&
         ::ioctl(source, TIOCSWINSZ, &size) == 0 && (size.ws_col != old.ws_col || size.ws_row != old.ws_row);
}

void OutputRelay::close_source() {
  const std::lock_guard lock(m_source_mutex);
  m_channel.reader.close();
}

void OutputRelay::carry_until_finished() {
  while (true) {
    const int source = m_channel.reader.get();
    std::array<pollfd, 3> events = {{{m_finishing.reader.get(), POLLIN, 0},
                                     {source, POLLIN, 0},
                                     {m_closes_with_destination && source >= 0 ? m_destination : -1, 0, 0}}};
    if (::poll(events.data(), events.size(), -1) <= 0) continue;
    if (events[0].revents != 0) break;
    // When nobody reads any more, the command must learn it at its next write.
    if (!carry() && events[2].revents != 0) close_source();
  }
  // A write may have slipped in as the source was closed. The other end is kept until now, to show that.
  if (m_error == 0 && m_channel.reader.get() < 0 && holds_unread_bytes(m_channel.writer)) m_error = EPIPE;
  m_channel.writer.close();
  for (int reads = 0; reads < k_reads_after_end && carry();) ++reads;
}

bool OutputRelay::carry() {
  if (m_channel.reader.get() < 0) return false;
  OutputBuffer buffer;
  const ssize_t count = ::read(m_channel.reader.get(), buffer.data(), buffer.size());
  if (count < 0 && (errno == EAGAIN || errno == EINTR)) return false;
  const std::string_view bytes(buffer.data(), static_cast<size_t>(std::max<ssize_t>(count, 0)));
  if (!write_whole(m_destination, bytes)) m_error = errno;
  if (bytes.empty() || m_error != 0) close_source();
  hear(bytes);
  return !bytes.empty();
}

void OutputRelay::read_back_until_finished() {
  const int file = m_channel.reader.get();
  off_t position = ::lseek(file, 0, SEEK_CUR);
  for (bool is_finished = false; !is_finished;) {
    pollfd finishing{m_finishing.reader.get(), POLLIN, 0};
    is_finished = ::poll(&finishing, 1, k_read_back_milliseconds) > 0;
    const off_t end = ::lseek(file, 0, SEEK_END);
    // It has been emptied, as by `> /dev/stdout`.
    if (end < position) position = 0;
    position = std::max(position, end - k_most_read_behind);
    OutputBuffer buffer;
    for (ssize_t count = 0; position < end; position += count) {
      count = ::pread(file, buffer.data(), buffer.size(), position);
      if (count <= 0) break;
      hear({buffer.data(), static_cast<size_t>(count)});
    }
  }
}

void OutputRelay::hear(std::string_view bytes) {
  m_held += bytes;
  const size_t whole = m_held.size() > k_longest_held_line ? m_held.size() : m_held.rfind('\n') + 1;
  m_listen(std::string_view(m_held).substr(0, whole));
  m_held.erase(0, whole);
}

void OutputRelay::finish() {
  if (!m_thread.joinable()) return;
  write_whole(m_finishing.writer.get(), "!");
  m_thread.join();
  if (!m_held.empty()) m_listen(m_held + "\n");
  if (m_route == Route::carried && m_channel.reader.get() >= 0) leave_carrier();
}

// It lasts as long as the jobs keep the stream open. In a session of its own, it outlives those signals
// that they outlive.
void OutputRelay::leave_carrier() const {
  if (::fork() != 0) return;
  const int source = m_channel.reader.get();
  ::setsid();
  for (const int number : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2}) std::signal(number, SIG_IGN);
  close_all_but(source, m_destination);
  std::ignore = ::chdir("/");
  ::fcntl(source, F_SETFL, 0);
  OutputBuffer buffer;
  for (ssize_t count = 0; (count = ::read(source, buffer.data(), buffer.size())) > 0;) {
    if (!write_whole(m_destination, {buffer.data(), static_cast<size_t>(count)})) break;
  }
  ::_exit(0);
}

}  // namespace stackmend
