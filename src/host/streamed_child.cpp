#include "host/streamed_child.h"

#include "host/running_child.h"

namespace stackmend {

ChildResult stream_child(const ChildRequest& request, std::string_view input,
                         const std::function<bool(std::string_view)>& take) {
  RunningChild child(request, input, RunningChild::Group::shared);
  if (child.start_error() != 0) return {.end = {ChildEnd::Kind::not_started, child.start_error()}};
  ChildResult result;
  const auto on_bytes = [&](size_t stream, std::string_view bytes) {
    if (stream == 0) result.truncated = !take(bytes);
    if (stream == 1 && result.errors.size() < request.output_limit) result.errors += bytes;
  };
  auto last_heard = std::chrono::steady_clock::now();
  while (child.has_open_streams() && !result.truncated) {
    if (child.read(request.time_limit, on_bytes)) {
      last_heard = std::chrono::steady_clock::now();
    } else if (std::chrono::steady_clock::now() - last_heard >= request.time_limit) {
      result.end = {ChildEnd::Kind::timed_out};
      return result;
    }
  }
  if (result.truncated) child.kill();
  result.end = child.wait();
  return result;
}

}  // namespace stackmend
