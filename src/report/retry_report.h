#pragma once

#include <nlohmann/json_fwd.hpp>

#include "model/retry_outcome.h"
#include "report/page.h"
#include "report/shell.h"

namespace stackmend {

// What was tried, and last the command that does the same in the user's shell.
void render_retries(const RetryOutcome& outcome, Shell shell, Os os, Page& page);
nlohmann::ordered_json retries_json(const RetryOutcome& outcome, Shell shell, Os os);

}  // namespace stackmend
