#pragma once

#include "ops/check.h"

namespace stackmend {

// Nothing if no target is a snapshot. Throws InputError.
std::optional<CheckResult> check_snapshot(const CheckRequest& request);

}  // namespace stackmend
