#pragma once

#include <set>

#include "adjust/invocation.h"
#include "base/gpu_target.h"
#include "model/environment.h"
#include "model/log_finding.h"
#include "model/machine.h"

// Remedies that change the surroundings of a failing command, and never a file of the user's.
namespace stackmend::adjust {

// What the files of a machine do not tell.
class Inquiries {
 public:
  virtual ~Inquiries() = default;

  // The output of a compiler on the machine, if it succeeds.
  virtual std::optional<std::string> ask(const Strings& command, const Variables& variables) const = 0;
  // Of the disk on which the directory is, or would be. Nothing if it cannot be written.
  virtual std::optional<uint64_t> free_space(const std::string& directory) const = 0;
  virtual std::vector<ComputeCapability> gpus() const = 0;
  virtual size_t cores() const = 0;
};

struct Adjustment {
  std::string goal;   // "relax -Wunused-variable"
  std::string route;  // "through a compiler shim"; another may reach the same goal
  Invocation result;
  std::string caution;
  Clue fault;

  std::string summary() const { return route.empty() ? goal : goal + ", " + route; }
};

struct FailedRun {
  const Invocation& invocation;
  const LogDiagnosis& diagnosis;
  const Machine& machine;
  const PythonEnvironment* python;  // may be null
  const Inquiries& inquiries;
  const std::string& store;
};

// The machine as the failed command meets it.
Machine machine_of(const FailedRun& run);

// The likeliest remedy of which neither the summary nor the goal is in `excluded`.
std::optional<Adjustment> propose(const FailedRun& run, const std::set<std::string>& excluded);

bool still_shows(const LogDiagnosis& diagnosis, const Clue& fault);
// The kind of failure that follows from a wrong choice, such as the wrong one of two installed releases.
bool may_follow_from_a_remedy(const LogDiagnosis& diagnosis);

}  // namespace stackmend::adjust
