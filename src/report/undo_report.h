#pragma once

#include "model/repair_outcome.h"
#include "report/page.h"

namespace stackmend {

// The repair that is about to be taken back, and the warnings that go with that.
void render_undo_plan(const UndoOutcome& outcome, Page& page);
void render_undo_result(const UndoOutcome& outcome, Page& page);
std::string render_undo_json(const UndoOutcome& outcome);

void render_journal(const std::string& environment, const std::vector<RepairRecord>& records, Page& page);
std::string render_journal_json(const std::string& environment, const std::vector<RepairRecord>& records);

}  // namespace stackmend
