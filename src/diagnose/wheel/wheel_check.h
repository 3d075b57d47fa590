#pragma once

#include "diagnose/check.h"
#include "diagnose/python/context.h"

// A wheel on its own: the environment has that one package.
namespace stackmend::python {

// The libraries that its system, a driver or a declared dependency would supply.
Loader::Supplier wheel_supplier(const Machine& machine, const PythonEnvironment& environment);

// Weighs the causes for a wheel, words their remedies for its publisher, and adds what only a wheel can get
// wrong.
void check_wheel(const Context& context, const CheckOptions& options, Causes& causes);

// Its parts.
void check_wheel_tags(const Context& context, const WheelName& name, Causes& causes);
void check_wheel_gpu_code(const Context& context, const std::vector<NvidiaGpu>& gpus, Causes& causes);

// The sound libraries that the simulation loaded or tried, by path.
std::vector<const LibraryFile*> libraries_in_wheel(const Context& context);

}  // namespace stackmend::python
