#pragma once

#include "model/snapshot.h"
#include "report/terminal_report.h"

namespace stackmend {

// For a bug tracker. All that comes from the machine stands in code blocks that it cannot end.
std::string render_markdown(const Snapshot& snapshot, Detail detail);

void render_comparison(const Comparison& comparison, Detail detail, Page& page);

}  // namespace stackmend
