#pragma once

#include "ops/command.h"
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

}  // namespace stackmend
