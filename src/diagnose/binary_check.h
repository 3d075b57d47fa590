#pragma once

#include "diagnose/cause.h"
#include "model/machine.h"

namespace stackmend {

// Targets without a Python: an executable, a library, a folder of libraries, an opam switch's stubs.
Causes check_binaries(const Machine& machine, const Target& target, Report& report);

}  // namespace stackmend
