#pragma once

#include "diagnose/cause.h"
#include "diagnose/check.h"

namespace stackmend::python {

// Simulates the imports of `target.python`, and runs every check of this directory on the result.
// Without imports it covers everything that is installed. Adds to the report what was and was not examined.
Causes check_python(const Machine& machine, const Target& target, const CheckOptions& options,
                    Report& report);

}  // namespace stackmend::python
