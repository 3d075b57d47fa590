#pragma once

#include "model/machine.h"

namespace stackmend {

// The directories of the installed Visual Studios and Build Tools, from 2017 on.
Strings visual_studios(const Machine& machine);

}  // namespace stackmend
