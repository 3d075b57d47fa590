#pragma once

#include "logs/line_mask.h"
#include "model/live_run.h"
#include "model/log_finding.h"
#include "model/machine.h"

namespace stackmend {

// The failed imports that a process caught and that matter: something that is installed is silently off.
// An optional package that is absent, and a probe of another package's version, are passed over.
std::vector<LogFinding> swallowed_imports(const LiveProcess& process, const Machine& machine,
                                          Audience audience);

}  // namespace stackmend
