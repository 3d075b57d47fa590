#pragma once

#include "model/live_run.h"
#include "model/log_finding.h"

namespace stackmend {

// The signal that Python's fault handler named, such as "SIGSEGV". Empty if it did not run.
std::string fatal_signal_of(const LiveProcess& process);

// Names the import and the library in which a Python process died.
LogFinding crash_finding(const LiveProcess& process, const std::string& signal);

}  // namespace stackmend
