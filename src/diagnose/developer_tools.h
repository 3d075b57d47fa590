#pragma once

#include "model/log_finding.h"
#include "model/machine.h"

namespace stackmend {

// For a build that found no compiler on Windows or macOS: what there is of Visual Studio or Xcode, and how a
// build gets to it.
void look_for_developer_tools(LogFinding& lost, const Machine& machine);

}  // namespace stackmend
