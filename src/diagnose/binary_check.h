#pragma once

#include "diagnose/cause.h"
#include "diagnose/check.h"

namespace stackmend {

// Targets without a Python: an executable, a library, a directory of libraries, an opam switch's stubs.
Causes check_binaries(const Machine& machine, const Target& target, const CheckOptions& options,
                      Report& report);

}  // namespace stackmend
