#pragma once

#include <span>

#include "logs/cleaner.h"
#include "model/traceback.h"

namespace stackmend {

// The last exception of a log, then those that it was raised from or while handling. Each has its frames from
// the program's start on. Empty if the log has no traceback.
std::vector<Traceback> last_tracebacks(std::span<const LogLine> lines);

}  // namespace stackmend
