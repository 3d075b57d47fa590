#pragma once

#include "model/machine.h"
#include "repair/undo.h"

namespace stackmend {

// What the undo would take from packages that were installed after the repair: first by their requirements,
// and then by checking the environment as the undo would leave it.
Strings needs_of_later_packages(const Machine& machine, const Target& target, const Journal& journal,
                                const RepairRecord& record, const UndoPlan& plan);

}  // namespace stackmend
