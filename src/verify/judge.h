#pragma once

#include "model/verification.h"
#include "verify/comparison.h"
#include "verify/transcript.h"

namespace stackmend::verify {

struct WrongResult {
  Finding finding;
  std::string raised;  // the framework's error, if that is how it failed: the log rules may know the cause
};

struct Judgement {
  std::vector<WrongResult> faults;  // one for each operation at fault
  Strings untested;                 // the tasks that the framework lacks an operation or a type for
};

// Fills in the run's checks, its training and its speed. A task that was not finished has failed, and has no
// fault here: the runner's end explains it.
Judgement judge(const Tasks& tasks, const Transcript& transcript, Arithmetic arithmetic, DeviceRun& run);

}  // namespace stackmend::verify
