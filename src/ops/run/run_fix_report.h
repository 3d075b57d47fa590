#pragma once

#include <nlohmann/json_fwd.hpp>

#include "ops/run/run_fix.h"
#include "report/page.h"

namespace stackmend {

// What was tried, and last the command that does the same in the user's shell.
void render_fix_outcome(const FixOutcome& outcome, const Machine& machine, Page& page);
nlohmann::ordered_json fix_outcome_json(const FixOutcome& outcome, const Machine& machine);

}  // namespace stackmend
