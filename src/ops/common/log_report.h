#pragma once

#include "model/log_finding.h"

namespace stackmend {

Report report_of(const std::string& command, Strings targets, LogDiagnosis diagnosis);

}  // namespace stackmend
