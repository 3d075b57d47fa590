#pragma once

#include "model/environment.h"
#include "model/machine.h"

namespace stackmend {

// The interpreters behind `python` and `pip` on PATH and behind the Jupyter kernels, the examined one
// included.
std::vector<NeighbourPython> probe_neighbours(const Machine& machine, const std::string& prefix);

}  // namespace stackmend
