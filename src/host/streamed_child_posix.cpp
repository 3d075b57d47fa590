#include <fcntl.h>
#include <poll.h>

#include <cerrno>
#include <csignal>

#include "host/spawn_posix.h"
#include "host/streamed_child.h"

namespace stackmend {
namespace {

enum class StreamEnd { closed, refused, silent };

StreamEnd pump_streams(std::array<pollfd, 2> streams, const ChildRequest& request, std::string& errors,
                       const std::function<bool(std::string_view)>& take) {
  std::array<char, 65536> buffer;
  while (streams[0].fd >= 0 || streams[1].fd >= 0) {
    const int ready = ::poll(streams.data(), streams.size(), static_cast<int>(request.time_limit.count()));
    if (ready < 0 && errno == EINTR) continue;
    if (ready <= 0) return StreamEnd::silent;
    for (size_t i = 0; i < streams.size(); ++i) {
      if (streams[i].revents == 0) continue;
      const ssize_t count = ::read(streams[i].fd, buffer.data(), buffer.size());
      if (count == 0 || (count < 0 && errno != EINTR)) streams[i].fd = -1;
      if (count <= 0) continue;
      const std::string_view bytes(buffer.data(), static_cast<size_t>(count));
      if (i == 0 && !take(bytes)) return StreamEnd::refused;
      if (i == 1 && errors.size() < request.output_limit) errors += bytes;
    }
  }
  return StreamEnd::closed;
}

}  // namespace

ChildResult stream_child(const ChildRequest& request, std::string_view input,
                         const std::function<bool(std::string_view)>& take) {
  // The input waits in the pipe before the child starts, so writing can neither block nor meet a dead reader.
  Channel given = open_pipe();
  ::fcntl(given.writer.get(), F_SETFL, O_NONBLOCK);
  if (::write(given.writer.get(), input.data(), input.size()) != static_cast<ssize_t>(input.size()))
    return {.end = {ChildEnd::Kind::not_started, E2BIG}};
  given.writer.close();
  Channel output = open_pipe();
  Channel errors = open_pipe();
  const Spawned child = spawn({.arguments = request.arguments,
                               .variables = request.variables,
                               .working_folder = request.working_folder,
                               .streams = {given.reader.get(), output.writer.get(), errors.writer.get()}});
  if (child.error != 0) return {.end = {ChildEnd::Kind::not_started, child.error}};
  output.writer.close();
  errors.writer.close();

  ChildResult result;
  StreamEnd end = StreamEnd::refused;
  try {
    end = pump_streams({{{output.reader.get(), POLLIN, 0}, {errors.reader.get(), POLLIN, 0}}}, request,
                       result.errors, take);
  } catch (...) {
    ::kill(child.id, SIGKILL);
    wait_for(child.id);
    throw;
  }
  if (end != StreamEnd::closed) ::kill(child.id, SIGKILL);
  result.end = wait_for(child.id);
  if (end == StreamEnd::silent) result.end = {ChildEnd::Kind::timed_out};
  result.truncated = end == StreamEnd::refused;
  return result;
}

}  // namespace stackmend
