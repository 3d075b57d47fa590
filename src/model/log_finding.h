#pragma once

#include <map>

#include "model/finding.h"
#include "model/traceback.h"

namespace stackmend {

// One message behind a finding, with what its rule read from it.
struct Clue {
  Code code{};
  std::string subject;
  std::string line;
  std::string lead;  // the lines before it, which may hold the compiler's command
  std::map<std::string, std::string, std::less<>> fields;

  std::string field(std::string_view name) const {
    const auto found = fields.find(name);
    return found == fields.end() ? "" : found->second;
  }
};

// A finding from a log, with the leads that the machine can follow up.
struct LogFinding {
  Finding finding;
  std::string look;         // what kind of file its subject is: header, library, link-library or program
  std::string wanted;       // that file as the log names it
  std::string lead;         // the lines before the failure, which may hold the compiler's command
  std::string entry;        // the installed module whose import failed
  bool is_lasting = false;  // it matters even if the command succeeds
  bool is_checked = false;  // the environment's own files show it
  // The log cannot tell which of these it is. Then the first remedy is the command that can.
  std::vector<Evidence> candidates;
  std::vector<Clue> clues;  // its own message first, then those that it explains

  // For when the machine has answered.
  void drop_candidates() {
    if (!candidates.empty()) finding.remedies.erase(finding.remedies.begin());
    std::erase_if(finding.evidence, [&](const Evidence& each) { return includes(candidates, each); });
    candidates.clear();
  }
};

struct LogDiagnosis {
  std::vector<LogFinding> findings;  // root cause first
  std::vector<Unknown> unknown;
  // Set where the log shows a failure that no finding explains: the first entry says so, and the others
  // are the most suspicious lines.
  std::vector<Unknown> unexplained;
  Strings examined;
  Strings libraries;                  // that Python really loaded, in a watched run
  std::string entry;                  // the installed module in whose import the last traceback ends, if any
  std::vector<Traceback> tracebacks;  // the last exception, then those behind it

  bool has_error() const { return !findings.empty() && findings.front().finding.severity == Severity::error; }
};

}  // namespace stackmend
