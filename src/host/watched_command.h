#pragma once

#include <functional>

#include "host/child_process.h"

namespace stackmend {

// Has the command's free descriptors below a number taken by a file, so that its loader opens a higher one.
struct DescriptorFilling {
  std::string file;
  int below = 0;
  Strings variables;  // that rely on it, and are left out where it cannot be done
};

struct WatchRequest {
  Strings arguments;
  std::map<std::string, std::string> variables;
  std::string working_directory;  // empty for this process's own
  bool output_to_errors = false;  // keeps this process's standard output free
  DescriptorFilling filling;
  std::optional<std::chrono::seconds> time_limit;  // after which it is ended, with what it has started
};

struct WatchedEnd {
  ChildEnd end;
  bool was_asked_to_stop = false;  // by a signal, whatever it made of that
};

// Runs the user's command as a shell would, with this process's input, terminal and signals, and passes
// its output on unchanged. `listen` gets a copy in whole lines. Where the output goes to a terminal, the
// command writes to a pseudo-terminal, so that it keeps its colours and progress bars. Output that is
// lost on the way makes a success an end by SIGPIPE, or throws InputError.
WatchedEnd watch_command(const WatchRequest& request, const std::function<void(std::string_view)>& listen);

// The user or the system told the command to stop: it did not fail.
bool was_stopped(const ChildEnd& end);
bool is_crash(const ChildEnd& end);

inline constexpr int k_not_executable_status = 126;
inline constexpr int k_not_found_status = 127;
int shell_status(const ChildEnd& end);

// Dies of the signal that stopped the command, so that a calling script stops too.
void die_if_stopped(const ChildEnd& end);

}  // namespace stackmend
