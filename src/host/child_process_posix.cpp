#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>

#include "base/format.h"
#include "base/path.h"
#include "host/child_process.h"
#include "host/spawn_posix.h"

namespace stackmend {
namespace {

using Clock = std::chrono::steady_clock;

// The start and the end of a stream of any length.
class Capture {
 public:
  explicit Capture(size_t limit) : m_half(limit / 2) {}

  void add(std::string_view bytes) {
    const size_t room = std::min(bytes.size(), m_half - m_head.size());
    m_head += bytes.substr(0, room);
    m_tail += bytes.substr(room);
    m_total += bytes.size();
    if (m_tail.size() > 2 * m_half) m_tail.erase(0, m_tail.size() - m_half);
  }
  bool truncated() const { return m_total > 2 * m_half; }
  std::string text() const {
    return truncated() ? m_head + "\n" + m_tail.substr(m_tail.size() - m_half) : m_head + m_tail;
  }

 private:
  size_t m_half;
  size_t m_total = 0;
  std::string m_head;
  std::string m_tail;
};

// Whether anything was waiting. A stream that has ended is taken off the list.
bool read_waiting(std::array<pollfd, 2>& streams, std::array<Capture, 2>& captures, int wait_ms) {
  if (::poll(streams.data(), streams.size(), wait_ms) <= 0) return false;
  std::array<char, 65536> buffer;
  for (size_t i = 0; i < streams.size(); ++i) {
    if (streams[i].revents == 0) continue;
    const ssize_t count = ::read(streams[i].fd, buffer.data(), buffer.size());
    if (count > 0) captures[i].add({buffer.data(), static_cast<size_t>(count)});
    if (count == 0 || (count < 0 && errno != EINTR)) streams[i].fd = -1;
  }
  return true;
}

}  // namespace

ChildResult run_child(const ChildRequest& request) {
  Channel output = open_pipe();
  Channel errors = open_pipe();
  const Descriptor nothing(::open("/dev/null", O_RDONLY | O_CLOEXEC));
  const Spawned child = spawn({.arguments = request.arguments,
                               .variables = request.variables,
                               .working_folder = request.working_folder,
                               .streams = {nothing.get(), output.writer.get(), errors.writer.get()},
                               .own_group = true});
  if (child.error != 0) return {.end = {ChildEnd::Kind::not_started, child.error}};
  output.writer.close();
  errors.writer.close();

  std::array<pollfd, 2> streams = {{{output.reader.get(), POLLIN, 0}, {errors.reader.get(), POLLIN, 0}}};
  std::array captures = {Capture(request.output_limit), Capture(request.output_limit)};
  const Clock::time_point deadline = Clock::now() + request.time_limit;
  bool ended = false;
  while (!(ended = has_ended(child.id)) && Clock::now() < deadline) {
    read_waiting(streams, captures, streams[0].fd < 0 && streams[1].fd < 0 ? 1 : 20);
  }
  ::kill(-child.id, SIGKILL);
  const ChildEnd end = wait_for(child.id);
  // A descendant that left the group may write for ever.
  const Clock::time_point last_call = Clock::now() + std::chrono::milliseconds(200);
  while (read_waiting(streams, captures, 0) && Clock::now() < last_call) continue;
  return {.end = ended ? end : ChildEnd{ChildEnd::Kind::timed_out},
          .output = captures[0].text(),
          .errors = captures[1].text(),
          .truncated = captures[0].truncated() || captures[1].truncated()};
}

std::optional<std::string> find_program(const std::string& name, std::string_view search_path) {
  if (contains(name, "/")) return name;
  for (const std::string_view folder : split(search_path, ':')) {
    const std::string path = join_path(folder.empty() ? "." : folder, name);
    struct stat status {};
    if (::stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) && ::access(path.c_str(), X_OK) == 0) {
      return path;
    }
  }
  return std::nullopt;
}

std::string signal_name(int number) {
  static constexpr std::pair<int, const char*> k_names[] = {
      {SIGHUP, "SIGHUP"},   {SIGINT, "SIGINT"},   {SIGQUIT, "SIGQUIT"}, {SIGILL, "SIGILL"},
      {SIGTRAP, "SIGTRAP"}, {SIGABRT, "SIGABRT"}, {SIGBUS, "SIGBUS"},   {SIGFPE, "SIGFPE"},
      {SIGKILL, "SIGKILL"}, {SIGSEGV, "SIGSEGV"}, {SIGPIPE, "SIGPIPE"}, {SIGTERM, "SIGTERM"}};
  for (const auto& [known, name] : k_names) {
    if (known == number) return name;
  }
  return compose("signal {}", number);
}

std::string ChildEnd::describe() const {
  switch (kind) {
    case Kind::exited:
      return compose("exited with status {}", number);
    case Kind::signalled:
      return "was killed by " + signal_name(number);
    case Kind::timed_out:
      return "did not end in time";
    case Kind::not_started:
      break;
  }
  return compose("could not be started: {}", std::strerror(number));
}

}  // namespace stackmend
