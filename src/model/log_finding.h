#pragma once

#include "model/finding.h"

namespace stackmend {

// A finding from a log, with the leads that the machine can follow up.
struct LogFinding {
  Finding finding;
  std::string look;         // what kind of file its subject is: header, library, link-library or program
  std::string wanted;       // that file as the log names it
  std::string lead;         // the lines before the failure, which may hold the compiler's command
  std::string entry;        // the installed module whose import failed
  bool is_lasting = false;  // it matters even if the command succeeds
};

struct LogDiagnosis {
  std::vector<LogFinding> findings;  // root cause first
  std::vector<Unknown> unknown;
  // Set where the log shows a failure that no finding explains: the first entry says so, and the others
  // are the most suspicious lines.
  std::vector<Unknown> unexplained;
  Strings examined;
  Strings libraries;  // that Python really loaded, in a watched run
  std::string entry;  // the installed module in whose import the last traceback ends, if any

  bool has_error() const { return !findings.empty() && findings.front().finding.severity == Severity::error; }
};

}  // namespace stackmend
