#pragma once

#include "logs/sighting.h"
#include "model/log_finding.h"
#include "model/machine.h"

namespace stackmend {

struct LogOrigin {
  std::string name;         // for the evidence
  std::string directory;    // where the log lies, if it is a file
  bool has_failed = false;  // known from an exit status
  Audience audience = Audience::user;
  bool is_of_this_machine = false;
};

// The machine is asked for the fuller logs that this one points to, and for its platform if it wrote the log.
LogDiagnosis explain_log(LogFacts facts, const LogOrigin& origin, const Machine& machine);

}  // namespace stackmend
