#pragma once

#include "ops/ui.h"

namespace stackmend {

struct UndoRequest {
  std::optional<std::string> target;  // by default the active environment
  MachineOptions machine;
  Consent consent = Consent::ask;
  bool forgets = false;  // keep the last repair for good, in place of reverting it
};

struct RepairHistory {
  std::string environment;
  std::vector<RepairRecord> records;
};

namespace ops {
UndoOutcome undo(const UndoRequest& request, Ui& ui);
// Only reads.
RepairHistory list_repairs(const UndoRequest& request);
}  // namespace ops

}  // namespace stackmend
