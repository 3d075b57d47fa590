#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstring>
#include <list>
#include <thread>

#include "base/error.h"
#include "base/format.h"
#include "host/file_change.h"
#include "host/output_relay_posix.h"
#include "host/signal_relay_posix.h"
#include "host/watched_command.h"

namespace stackmend {
namespace {

bool streams_go_to_one_place() {
  struct stat output {};
  struct stat errors {};
  // A stream that was closed is held by /dev/null.
  const bool are_open = ::fcntl(STDOUT_FILENO, F_GETFD) == 0 && ::fcntl(STDERR_FILENO, F_GETFD) == 0;
  return are_open && ::fstat(STDOUT_FILENO, &output) == 0 && ::fstat(STDERR_FILENO, &errors) == 0 &&
         output.st_dev == errors.st_dev && output.st_ino == errors.st_ino;
}

// The numbers that would be free in a child. None where descriptors are scarce, or where a standard stream
// is closed and has to stay so.
std::vector<int> numbers_to_fill(const DescriptorFilling& filling) {
  std::vector<int> numbers;
  rlimit limit{};
  if (::getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur / 4 < static_cast<rlim_t>(filling.below))
    return numbers;
  for (int number = 0; number < filling.below; ++number) {
    const bool is_inherited = ::fcntl(number, F_GETFD) == 0;
    if (!is_inherited && number <= STDERR_FILENO) return {};
    if (!is_inherited) numbers.push_back(number);
  }
  return numbers;
}

// A shell gives a text file without a `#!` line to sh.
Spawned spawn_as_shell_would(const SpawnRequest& request) {
  const Spawned child = spawn(request);
  if (child.error != ENOEXEC) return child;
  const auto path = request.variables.find("PATH");
  Strings arguments = request.arguments;
  arguments[0] = find_program(arguments[0], path == request.variables.end() ? "" : path->second).value_or("");
  const Descriptor file(::open(arguments[0].c_str(), O_RDONLY | O_CLOEXEC));
  std::array<char, 80> start{};
  const ssize_t count = ::read(file.get(), start.data(), start.size());
  if (count < 0 || std::memchr(start.data(), 0, static_cast<size_t>(count)) != nullptr) return child;
  arguments.insert(arguments.begin(), "/bin/sh");
  return spawn({.arguments = arguments,
                .variables = request.variables,
                .working_directory = request.working_directory,
                .streams = request.streams,
                .blocked_signals = request.blocked_signals,
                .filler = request.filler,
                .filled = request.filled});
}

// The command shares this process's group, so its descendants are found one by one. Only Linux lists them.
std::vector<pid_t> family_of(pid_t command) {
  std::multimap<pid_t, pid_t> children;
  for (const std::string& name : names_in("/proc")) {
    const std::optional<long long> id = parse_number(name);
    const Descriptor file(id ? ::open(compose("/proc/{}/stat", name).c_str(), O_RDONLY | O_CLOEXEC) : -1);
    std::array<char, 256> text{};
    if (file.get() < 0 || ::read(file.get(), text.data(), text.size() - 1) <= 0) continue;
    // "id (name) state parent ..."
    const std::string_view line(text.data());
    const std::vector<std::string_view> fields = split_words(line.substr(line.rfind(')') + 1));
    if (fields.size() > 1) children.emplace(parse_number(fields[1]).value_or(0), *id);
  }
  std::vector<pid_t> family = {command};
  for (size_t i = 0; i < family.size(); ++i) {
    for (auto [child, end] = children.equal_range(family[i]); child != end; ++child)
      family.push_back(child->second);
  }
  return family;
}

void end_with_descendants(pid_t command) {
  constexpr int k_looks_before_the_kill = 100;
  const std::vector<pid_t> family = family_of(command);
  for (const pid_t id : family) ::kill(id, SIGTERM);
  for (int look = 0; look < k_looks_before_the_kill && !has_ended(command); ++look)
    std::this_thread::sleep_for(std::chrono::milliseconds(30));
  for (const pid_t id : family) ::kill(id, SIGKILL);
  wait_for(command);
}

WatchedEnd run_to_its_end(const WatchRequest& request, std::list<OutputRelay>& relays) {
  const std::vector<int> filled = numbers_to_fill(request.filling);
  std::map<std::string, std::string> variables = request.variables;
  for (const std::string& name : request.filling.variables) {
    if (filled.empty()) variables.erase(name);
  }
  SignalRelay signals;
  const int inherited = -1;
  const int output = relays.front().stream().value_or(request.output_to_errors ? STDERR_FILENO : inherited);
  const Spawned child =
      spawn_as_shell_would({.arguments = request.arguments,
                            .variables = variables,
                            .working_directory = request.working_directory,
                            .streams = {inherited, output, relays.back().stream().value_or(inherited)},
                            .blocked_signals = &signals.original_mask(),
                            .filler = request.filling.file,
                            .filled = filled});
  if (child.error != 0) return {{ChildEnd::Kind::not_started, child.error}};
  const auto resize = [&] {
    bool is_resized = false;
    for (const OutputRelay& relay : relays) is_resized |= relay.copy_window_size();
    return is_resized;
  };
  if (signals.follow(child.id, resize, request.time_limit))
    return {wait_for(child.id), signals.was_asked_to_stop()};
  end_with_descendants(child.id);
  return {{ChildEnd::Kind::timed_out}, signals.was_asked_to_stop()};
}

}  // namespace

WatchedEnd watch_command(const WatchRequest& request, const std::function<void(std::string_view)>& listen) {
  std::mutex listening;
  const auto listen_in_turn = [&](std::string_view lines) {
    const std::lock_guard lock(listening);
    listen(lines);
  };
  std::list<OutputRelay> relays;
  // One channel for both streams keeps their order.
  if (!request.output_to_errors && !streams_go_to_one_place())
    relays.emplace_back(STDOUT_FILENO, listen_in_turn);
  relays.emplace_back(STDERR_FILENO, listen_in_turn);
  WatchedEnd watched = run_to_its_end(request, relays);
  for (OutputRelay& relay : relays) relay.finish();
  for (const OutputRelay& relay : relays) {
    if (relay.error() == 0 || !watched.end.succeeded()) continue;
    if (relay.error() != EPIPE)
      throw InputError(compose("the command's output cannot be written: {}", std::strerror(relay.error())));
    // As it would have ended, had it written there itself.
    watched.end = {ChildEnd::Kind::signalled, SIGPIPE};
  }
  return watched;
}

bool was_stopped(const ChildEnd& end) {
  return end.kind == ChildEnd::Kind::signalled && (is_stop_signal(end.number) || end.number == SIGPIPE);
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
  if (!was_stopped(end)) return;
  // SIGQUIT would leave a second core file.
  const rlimit no_core{};
  ::setrlimit(RLIMIT_CORE, &no_core);
  std::signal(end.number, SIG_DFL);
  std::raise(end.number);
}

}  // namespace stackmend
