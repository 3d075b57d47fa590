#pragma once

#include "model/machine.h"
#include "ops/check.h"

namespace stackmend {

// Nothing unless a target is a Dockerfile, by its name. Nothing is built or run.
std::optional<CheckResult> check_dockerfile(const Machine& machine, const CheckRequest& request);

}  // namespace stackmend
