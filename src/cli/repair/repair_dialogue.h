#pragma once

#include "cli/command.h"
#include "model/environment.h"
#include "model/repair_outcome.h"
#include "repair/journal.h"
#include "report/page.h"

// What `fix` and `undo` say and ask on their way.
namespace stackmend {

// On standard output, or on standard error where that is kept for JSON.
void show(const Arguments& arguments, const std::function<void(Page&)>& render);
// A line on standard error.
void tell_progress(std::string_view text);

// Asks, unless --yes or --dry-run has answered. Returns why the answer is no; empty for yes.
std::string refusal_to(std::string_view question, const Arguments& arguments);

void lock_journal(Journal& journal);
// Takes a failed repair back and adds to `outcome` how that went. `restore` returns the paths that stay.
void roll_back(RepairOutcome& outcome, const std::function<Strings()>& restore);
// Shows the repair, warns of later changes, asks, and takes it back. `installed` is null if the environment
// cannot be read.
UndoOutcome take_back(const Journal& journal, RepairRecord record, const std::vector<Package>* installed,
                      const Arguments& arguments);

}  // namespace stackmend
