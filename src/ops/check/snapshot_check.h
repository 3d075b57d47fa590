#pragma once

#include "ops/command.h"

namespace stackmend {

// `check` for a snapshot. Nothing if no operand is one, or else the exit status. Throws InputError.
std::optional<int> check_snapshot(const Arguments& arguments);

}  // namespace stackmend
