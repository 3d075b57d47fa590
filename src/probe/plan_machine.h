#pragma once

#include "model/environment.h"
#include "model/machine.h"
#include "model/plan.h"

namespace stackmend {

// The system, toolkit, OCaml and installed packages of a real machine. The GPU is probed apart.
PlanMachine probe_plan_machine(const Machine& machine, const PythonEnvironment* environment);

}  // namespace stackmend
