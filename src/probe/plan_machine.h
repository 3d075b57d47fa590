#pragma once

#include "formats/wheel_tags.h"
#include "model/environment.h"
#include "model/machine.h"
#include "model/plan.h"

namespace stackmend {

// Which wheels the environment's interpreter takes.
WheelTarget probe_wheel_target(const Machine& machine, const PythonEnvironment& environment);

// The system, toolkit, OCaml and installed packages of a real machine. The GPU is probed apart.
PlanMachine probe_plan_machine(const Machine& machine, const PythonEnvironment* environment);

}  // namespace stackmend
