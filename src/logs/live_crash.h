#pragma once

#include "model/live_run.h"
#include "model/log_finding.h"

namespace stackmend {

// Names the import and the library in which a process died. `signal` is its name, such as "SIGSEGV", or
// empty if only the process's own last words tell.
LogFinding crash_finding(const LiveProcess& process, std::string signal);

}  // namespace stackmend
