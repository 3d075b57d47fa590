#include <atomic>
#include <cerrno>

#include "base/error.h"
#include "host/spawn_windows.h"
#include "host/stop_request.h"
#include "host/watched_command.h"

namespace stackmend {
namespace {

constexpr size_t k_longest_held_line = 64 * 1024;
constexpr int k_reads_after_end = 32;

// Carries one of the command's streams to where it would have gone.
struct Relay {
  HANDLE destination;
  Channel channel = open_pipe();
  std::string held;
  bool has_lost_output = false;

  // Whether anything was waiting.
  bool carry(const std::function<void(std::string_view)>& listen) {
    const std::string bytes = read_waiting(channel.reader);
    if (bytes.empty()) return false;
    // When nobody reads any more, the command must learn it too.
    has_lost_output = !write_stream(destination, bytes);
    if (has_lost_output) channel.reader.close();
    held += bytes;
    const size_t whole = held.size() > k_longest_held_line ? held.size() : held.rfind('\n') + 1;
    listen(std::string_view(held).substr(0, whole));
    held.erase(0, whole);
    return true;
  }
};

std::atomic<bool> g_was_interrupted = false;

// Ctrl-C reaches the command directly, since it shares the console.
BOOL WINAPI leave_to_the_command(DWORD event) {
  g_was_interrupted = true;
  return event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT;
}

}  // namespace

WatchedEnd watch_command(const WatchRequest& request, const std::function<void(std::string_view)>& listen) {
  const HANDLE output = ::GetStdHandle(STD_OUTPUT_HANDLE);
  const HANDLE errors = ::GetStdHandle(STD_ERROR_HANDLE);
  std::vector<Relay> relays;
  // One channel for both streams keeps their order.
  if (!request.output_to_errors && !(is_console(output) && is_console(errors))) relays.push_back({output});
  relays.push_back({errors});
  std::map<std::string, std::string> variables = request.variables;
  // On a pipe Python would hold its output back, and fail on what the ANSI code page lacks.
  if (is_console(relays.front().destination))
    variables.insert({{"PYTHONIOENCODING", "utf-8"}, {"PYTHONUNBUFFERED", "1"}});
  const Spawned child =
      spawn({.arguments = request.arguments,
             .variables = variables,
             .working_directory = request.working_directory,
             .streams = {::GetStdHandle(STD_INPUT_HANDLE), relays.front().channel.writer.get(),
                         relays.back().channel.writer.get()}});
  if (child.error != 0) return {{ChildEnd::Kind::not_started, child.error}};
  for (Relay& relay : relays) relay.channel.writer.close();

  ::SetConsoleCtrlHandler(leave_to_the_command, TRUE);
  const auto start = std::chrono::steady_clock::now();
  bool is_out_of_time = false;
  for (bool is_busy = false; !has_ended(child, is_busy ? 0 : 25);) {
    is_out_of_time = request.time_limit && std::chrono::steady_clock::now() - start >= *request.time_limit;
    if (is_out_of_time && !::TerminateJobObject(child.job.get(), 1))
      ::TerminateProcess(child.process.get(), 1);
    is_busy = false;
    for (Relay& relay : relays) is_busy |= relay.carry(listen);
  }
  ::SetConsoleCtrlHandler(leave_to_the_command, FALSE);
  for (Relay& relay : relays) {
    for (int reads = 0; reads < k_reads_after_end && relay.carry(listen);) ++reads;
    if (!relay.held.empty()) listen(relay.held + "\n");
  }
  set_free(child);
  const ChildEnd end = wait_for(child);
  if (is_out_of_time) return {{ChildEnd::Kind::timed_out}, g_was_interrupted};
  if (end.succeeded() && std::ranges::any_of(relays, &Relay::has_lost_output))
    throw InputError("the command's output cannot be written");
  return {end, g_was_interrupted};
}

bool was_stopped(const ChildEnd& end) {
  return end.kind == ChildEnd::Kind::signalled && static_cast<DWORD>(end.number) == CONTROL_C_EXIT;
}

bool is_crash(const ChildEnd& end) { return end.kind == ChildEnd::Kind::signalled && !was_stopped(end); }

int shell_status(const ChildEnd& end) {
  if (end.kind != ChildEnd::Kind::not_started) return end.number;
  return end.number == ENOENT ? k_not_found_status : k_not_executable_status;
}

void die_if_stopped(const ChildEnd& end) {
  if (was_stopped(end)) ::ExitProcess(CONTROL_C_EXIT);
}

}  // namespace stackmend
