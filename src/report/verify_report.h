#pragma once

#include "model/verification.h"
#include "report/terminal_report.h"

namespace stackmend {

// A few lines for each framework and device, and then the findings.
void render_verification(const Verification& verification, Detail detail, Page& page);
std::string render_verification_json(const Verification& verification);

}  // namespace stackmend
