#include <fcntl.h>
#include <poll.h>

#include <cerrno>
#include <csignal>

#include "host/running_child.h"
#include "host/spawn_posix.h"

namespace stackmend {

struct RunningChild::State {
  std::array<Descriptor, 2> readers;
  pid_t id = 0;  // until it is reaped
  Group group = Group::shared;
};

RunningChild::RunningChild(const ChildRequest& request, std::string_view input, Group group)
    : m_state(std::make_unique<State>()) {
  Channel given = open_pipe();
  ::fcntl(given.writer.get(), F_SETFL, O_NONBLOCK);
  if (!input.empty() &&
      ::write(given.writer.get(), input.data(), input.size()) != static_cast<ssize_t>(input.size())) {
    m_start_error = E2BIG;
    return;
  }
  given.writer.close();
  Channel output = open_pipe();
  Channel errors = open_pipe();
  const Spawned child = spawn({.arguments = request.arguments,
                               .variables = request.variables,
                               .working_directory = request.working_directory,
                               .streams = {given.reader.get(), output.writer.get(), errors.writer.get()},
                               .own_group = group == Group::own});
  m_start_error = child.error;
  if (child.error == 0) *m_state = {{std::move(output.reader), std::move(errors.reader)}, child.id, group};
}

RunningChild::~RunningChild() {
  if (m_state->id == 0) return;
  kill();
  wait();
}

bool RunningChild::read(std::chrono::milliseconds patience, const Sink& take) {
  std::array<Descriptor, 2>& readers = m_state->readers;
  std::array<pollfd, 2> streams = {{{readers[0].get(), POLLIN, 0}, {readers[1].get(), POLLIN, 0}}};
  if (::poll(streams.data(), streams.size(), static_cast<int>(patience.count())) <= 0) return false;
  std::array<char, 65536> buffer;
  for (size_t i = 0; i < streams.size(); ++i) {
    if (streams[i].revents == 0) continue;
    const ssize_t count = ::read(streams[i].fd, buffer.data(), buffer.size());
    if (count == 0 || (count < 0 && errno != EINTR)) readers[i].close();
    if (count > 0) take(i, {buffer.data(), static_cast<size_t>(count)});
  }
  return true;
}

bool RunningChild::has_open_streams() const {
  return m_state->readers[0].get() >= 0 || m_state->readers[1].get() >= 0;
}

bool RunningChild::has_ended() const { return stackmend::has_ended(m_state->id); }

void RunningChild::kill() const {
  if (m_state->id != 0) ::kill(m_state->group == Group::own ? -m_state->id : m_state->id, SIGKILL);
}

ChildEnd RunningChild::wait() { return wait_for(std::exchange(m_state->id, 0)); }

}  // namespace stackmend
