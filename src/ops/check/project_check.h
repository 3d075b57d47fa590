#pragma once

#include "ops/check.h"
#include "ops/common/examined_machine.h"

namespace stackmend {

// The request's one target is a source directory, a script, a notebook or a file of requirements.
CheckResult check_project(const ExaminedMachine& examined, const CheckRequest& request, Ui& ui);

}  // namespace stackmend
