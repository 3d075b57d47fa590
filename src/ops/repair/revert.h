#pragma once

#include "model/environment.h"
#include "model/machine.h"
#include "model/repair_outcome.h"
#include "ops/repair/repair_dialogue.h"
#include "repair/undo.h"

namespace stackmend {

// The environment as it is now. Both are null if it cannot be read.
struct UndoSite {
  const Machine* machine = nullptr;
  const Target* target = nullptr;
};

struct UndoPreview {
  UndoPlan plan;
  // What packages that were installed since would lose, such as "newer 1.0 requires dep".
  Strings later_needs;
};

// Only reads. Throws RepairError if saved files are gone.
UndoPreview preview_undo(const Journal& journal, const RepairRecord& record, const UndoSite& site);

// Shows the repair, warns of later changes, asks, and reverts it.
UndoOutcome revert_repair(const Journal& journal, RepairRecord record, const UndoSite& site,
                          const RepairDialogue& dialogue);

// Reverts a failed repair and adds to `outcome` how that went.
void roll_back(const RepairDialogue& dialogue, RepairOutcome& outcome,
               const std::function<UndoResult()>& restore);

}  // namespace stackmend
