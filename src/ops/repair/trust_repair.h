#pragma once

#include "model/repair_outcome.h"
#include "ops/repair/repair_proof.h"
#include "repair/journal.h"

namespace stackmend {

// The files in quarantine that the finding is about.
Strings files_to_trust(const Finding& finding);

// If the request trusts them, lifts the quarantine from the files that macOS would refuse, and has `check`
// prove it. Otherwise only names them. Nothing if there are none. `root` is the ExaminedMachine's.
std::optional<RepairOutcome> repair_quarantine(const RepairTask& task, const std::string& root,
                                               Journal& journal);

}  // namespace stackmend
