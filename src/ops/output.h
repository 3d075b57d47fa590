#pragma once

#include "host/this_process.h"
#include "host/this_system.h"
#include "model/finding.h"
#include "ops/command.h"
#include "report/terminal_report.h"

namespace stackmend {

// Its commands are for the user's shell on that system.
Page page_for(Stream stream, Os os = host_os());

// As JSON or for the terminal, whichever the arguments ask for. Returns the report's exit status.
int print_report(const Report& report, const Arguments& arguments);

// Waits for the answer to a question that ends in [y/N].
bool user_agrees();

Detail detail_of(const Arguments& arguments);

}  // namespace stackmend
