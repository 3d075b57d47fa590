#pragma once

#include "model/log_finding.h"
#include "model/machine.h"

namespace stackmend {

// Looks on the machine for the header, library or program that a log says is missing, and corrects the
// finding by what is there. `prefixes` are the user's environments, which come before the usual places.
void look_for_lost_file(LogFinding& lost, const Machine& machine, const Strings& prefixes);

}  // namespace stackmend
