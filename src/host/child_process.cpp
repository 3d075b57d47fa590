#include "host/child_process.h"

#include <array>
#include <cstring>

#include "base/format.h"
#include "host/running_child.h"
#include "host/stop_request.h"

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

}  // namespace

ChildResult run_child(const ChildRequest& request) {
  using namespace std::chrono_literals;
  RunningChild child(request, "", RunningChild::Group::own);
  if (child.start_error() != 0) return {.end = {ChildEnd::Kind::not_started, child.start_error()}};
  std::array captures = {Capture(request.output_limit), Capture(request.output_limit)};
  Clock::time_point deadline = Clock::now() + request.time_limit;
  const auto on_bytes = [&](size_t stream, std::string_view bytes) {
    captures.at(stream).add(bytes);
    const OutputStatus status =
        stream == 0 && request.listen ? request.listen(bytes) : OutputStatus::nothing_new;
    if (status == OutputStatus::progress) deadline = Clock::now() + request.time_limit;
    if (status == OutputStatus::enough) deadline = {};
  };
  bool ended = false;
  while (!(ended = child.has_ended()) && Clock::now() < deadline &&
         !(request.listen && StopRequests::has_come())) {
    child.read(child.has_open_streams() ? 20ms : 1ms, on_bytes);
  }
  child.kill();
  const ChildEnd end = child.wait();
  // A descendant that left the group may write for ever.
  const Clock::time_point last_call = Clock::now() + 200ms;
  while (child.read(0ms, on_bytes) && Clock::now() < last_call) continue;
  return {.end = ended ? end : ChildEnd{ChildEnd::Kind::timed_out},
          .output = captures[0].text(),
          .errors = captures[1].text(),
          .truncated = captures[0].truncated() || captures[1].truncated()};
}

std::string ChildEnd::describe() const {
  switch (kind) {
    case Kind::exited:
      // A negative one is an NTSTATUS of Windows, which is known by its hexadecimal form.
      return number < 0 ? compose("exited with status 0x{:X}", static_cast<unsigned>(number))
                        : compose("exited with status {}", number);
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
