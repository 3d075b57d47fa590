#pragma once

#include "simulate/python/simulation.h"

namespace stackmend::python {

// While a snapshot is taken, asks what the loader would ask in other orders of imports. Otherwise nothing.
void record_possible_searches(const Simulation& simulation);

}  // namespace stackmend::python
