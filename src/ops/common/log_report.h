#pragma once

#include "host/this_process.h"
#include "model/log_finding.h"
#include "ops/command.h"

namespace stackmend {

Report report_of(const std::string& command, Strings targets, LogDiagnosis diagnosis);

// For the terminal. Without an error, the notes and the suspicious lines are the answer, so they come in
// full.
void print_log_report(const Report& report, const Arguments& arguments, Stream stream);

}  // namespace stackmend
