#pragma once

#include "diagnose/gpu/gpu_context.h"
#include "model/live_run.h"
#include "verify/judge.h"
#include "verify/workbench.h"

namespace stackmend::verify {

using Findings = std::vector<Finding>;

struct TestedMachine {
  const Machine& machine;
  const std::optional<Target>& target;
  const GpuFacts& facts;
};

// Diagnoses one runner that did not do its job, as `run` would. Each answer holds at least one error.
class RunnerDiagnosis {
 public:
  RunnerDiagnosis(const TestedMachine& tested, Workbench& workbench, const Installation& installation)
      : m_tested(tested), m_workbench(workbench), m_installation(installation) {}

  Findings of_build(const ChildResult& build) const;
  // It did not start, hung, crashed, or printed nonsense.
  Findings of_end(const RunRequest& request, const RunnerOutcome& outcome) const;
  // It is built for the device, which is there, and cannot use it.
  Findings of_device(const RunRequest& request, const RunnerOutcome& outcome) const;
  // The cause of an operation's error where the log rules know it, or else the finding as it is.
  Finding of_operation(WrongResult fault) const;

 private:
  Findings explain(const std::string& printed, const ChildEnd& end,
                   std::vector<LiveProcess> processes = {}) const;
  Findings explain_under_probe(RunRequest request, const RunnerOutcome& outcome) const;
  Findings gpu_errors_in_files() const;
  Finding finding(Code code, const std::string& what, std::string_view printed) const;

  const TestedMachine& m_tested;
  Workbench& m_workbench;
  const Installation& m_installation;
};

}  // namespace stackmend::verify
