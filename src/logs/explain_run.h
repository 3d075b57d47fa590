#pragma once

#include "logs/explain_log.h"
#include "model/live_run.h"

namespace stackmend {

struct WatchedRun {
  std::string name = "the output";  // for the evidence
  LogFacts output;
  std::vector<LiveProcess> processes;
  bool has_failed = false;
  std::string crash_signal;  // "SIGSEGV", if the command itself died of one
  Audience audience = Audience::user;
};

// Joins what a command printed with what the live probe saw. Of a command that succeeded, only what is
// silently off is reported: it may have printed any number of errors that it expected.
LogDiagnosis explain_run(WatchedRun run, const Machine& machine);

}  // namespace stackmend
