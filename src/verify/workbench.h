#pragma once

#include "host/scratch_directory.h"
#include "host/stop_request.h"
#include "verify/installations.h"
#include "verify/transcript.h"

namespace stackmend::verify {

// The user pressed Ctrl-C, or stackmend was told to stop. Unwinding removes the temporary directory.
struct Interrupted {
  ChildEnd end;
};

struct RunRequest {
  std::string device;
  std::string architecture;  // "sm_80"
  Tasks tasks;
  std::function<void(const Transcript&)> on_progress;
};

struct RunnerOutcome {
  ChildEnd end;
  Transcript transcript;
  std::string printed;  // all that was no record, on either stream
};

// A temporary directory with the runners and the inputs of all tasks, where runners are built and started.
class Workbench {
 public:
  static constexpr int k_build_time_factor = 5;

  // A runner is ended once it has made no progress for `time_limit`. Throws InputError if the directory
  // cannot be written.
  Workbench(std::vector<Task> tasks, std::chrono::seconds time_limit);

  const std::vector<Task>& tasks() const { return m_tasks; }
  std::chrono::seconds time_limit() const { return m_time_limit; }

  ChildResult build(const Installation& installation) const;
  RunnerOutcome run(const Installation& installation, const RunRequest& request);

 private:
  std::string write(const std::string& name, std::string_view contents) const;

  std::vector<Task> m_tasks;
  std::chrono::seconds m_time_limit;
  StopRequests m_stop_requests;
  ScratchDirectory m_directory;
  std::string m_data_path;
  size_t m_jobs = 0;
};

}  // namespace stackmend::verify
