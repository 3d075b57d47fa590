#pragma once

#include "repair/journal.h"

namespace stackmend {

// What the installer did to its footprint, which `claims` has: a row for each path that has changed. `after`
// is what is there if that is the installer's work, and absent if it may be another program's, which an undo
// then keeps.
//
// Right after the installer has ended. `inventory` has the environment as it was.
FileRows installer_work(const Journal& journal, const RepairRecord& record, const FileRows& claims,
                        const FileRows& inventory);
// At any time after a kill.
FileRows installer_work_before_kill(const Journal& journal, const RepairRecord& record,
                                    const FileRows& claims);

// What was written after this time is not the work of a repair that was killed.
int64_t time_of_kill(const Journal& journal, const RepairRecord& record);

}  // namespace stackmend
