#pragma once

#include "repair/journal.h"

namespace stackmend {

// An entry of format 1 lists all that changed in the environment while it ran, or, if it was killed, all that
// the environment held. Returns the repair's own part of the changes, as installer_work does.
FileRows changes_of_format_1(const Journal& journal, const RepairRecord& record);

}  // namespace stackmend
