#pragma once

#include "ops/run/observed_run.h"

namespace stackmend {

struct RetriedRun {
  ChildEnd last_end;
  ObservedRun furthest;  // the one to explain
  RetryOutcome outcome;
};

// Runs the command, and again with one more remedy for as long as it fails and there is one.
RetriedRun run_with_retries(const RunRequest& request, const Machine& machine, Ui& ui);

}  // namespace stackmend
