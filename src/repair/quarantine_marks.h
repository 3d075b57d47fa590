#pragma once

#include "repair/undo.h"

// Lifting macOS's quarantine, and putting it back. The files may lie outside the environment, so such a
// repair takes no inventory: its record lists each mark before that is touched.
namespace stackmend {

// Takes every mark off these files of this machine, in an entry that is left `applying`. Throws FileError.
void lift_quarantine(const Journal& journal, RepairRecord& record, const Strings& paths);

// These two are the part of plan_undo and carry_out for such an entry.
UndoPlan plan_to_put_marks_back(const Journal& journal, const RepairRecord& record);
void put_marks_back(const UndoPlan& plan, const Journal& journal, const RepairRecord& record);

}  // namespace stackmend
