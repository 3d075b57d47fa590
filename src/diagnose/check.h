#pragma once

#include "model/environment.h"
#include "model/machine.h"

namespace stackmend {

struct CheckOptions {
  Strings imports;  // only these, in this order; everything if empty
};

// Finds what is broken in the targets, root cause first, from their files alone.
Report check(const Machine& machine, const std::vector<Target>& targets, const CheckOptions& options);

}  // namespace stackmend
