#pragma once

#include "model/machine.h"
#include "ops/check.h"

namespace stackmend {

// Whether the targets are wheels. Throws InputError if only some of them are.
bool names_wheels(const Machine& machine, const Strings& targets);

// Checks each wheel on its own, for the platform that its tags name.
CheckResult check_wheels(const Machine& machine, const CheckRequest& request);

}  // namespace stackmend
