#pragma once

#include <chrono>
#include <functional>
#include <map>

#include "base/text.h"

namespace stackmend {

enum class OutputStatus {
  nothing_new,
  progress,  // the time limit starts anew
  enough,    // the child is ended, as if its time had run out
};

struct ChildRequest {
  // A program without a slash is looked for on the PATH of `variables`.
  Strings arguments;
  std::map<std::string, std::string> variables;  // the child's whole environment
  std::string working_directory;                 // empty for this process's own
  std::chrono::milliseconds time_limit{10'000};
  size_t output_limit = size_t{1} << 20;  // for each stream; the first and the last half are kept
  // Gets the standard output as it comes. Such a child is also ended by a request that StopRequests notes.
  std::function<OutputStatus(std::string_view)> listen;
};

struct ChildEnd {
  enum class Kind { exited, signalled, timed_out, not_started };

  Kind kind = Kind::not_started;
  int number = 0;  // the exit status, the signal, or why it did not start as an errno

  bool succeeded() const { return kind == Kind::exited && number == 0; }
  // "exited with status 1", "was killed by SIGSEGV"
  std::string describe() const;
};

struct ChildResult {
  ChildEnd end;
  std::string output;
  std::string errors;
  bool truncated = false;
};

// Runs a helper with no input, in a process group of its own, which is killed when the helper ends or runs
// out of time. Safe to call from several threads.
ChildResult run_child(const ChildRequest& request);

// Where a shell would find the program. Nothing if `search_path` has no such executable file.
std::optional<std::string> find_program(const std::string& name, std::string_view search_path);

// "SIGSEGV"
std::string signal_name(int number);

}  // namespace stackmend
