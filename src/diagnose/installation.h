#pragma once

#include "diagnose/advisor.h"
#include "history/bounds.h"

namespace stackmend {

// The environment as the history's search takes it, without the user's pins.
Installation installation_of(const Advisor& advisor, WheelTarget target);

}  // namespace stackmend
