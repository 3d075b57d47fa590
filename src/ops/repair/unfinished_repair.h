#pragma once

#include "ops/common/examined_machine.h"
#include "ops/repair/repair_proof.h"
#include "repair/journal.h"

// A repair or an undo that was killed.
namespace stackmend {

// Adds a finding if the target's last repair is one. Only reads.
void name_unfinished_repair(const ExaminedMachine& examined, const Target& target, Report& report);

// Before another repair is planned, finishes it if its proof holds, and otherwise takes it back. It stays as
// it is where work has been done on top of it. Throws RepairError if the user does not agree.
void settle_unfinished_repair(const RepairTask& task, const Journal& journal, RepairRecord record);

}  // namespace stackmend
