#pragma once

#include "model/finding.h"
#include "model/machine.h"
#include "ops/command.h"

namespace stackmend {

// Whether the targets are wheels. Throws InputError if only some of them are.
bool names_wheels(const Machine& machine, const Arguments& arguments);

// Checks each wheel on its own, for the platform that its tags name.
Report check_wheels(const Machine& machine, const Strings& imports, const Arguments& arguments);

}  // namespace stackmend
