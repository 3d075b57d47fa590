#pragma once

#include "ops/ui.h"

namespace stackmend {

inline constexpr std::chrono::seconds k_default_run_time_limit{600};

struct FixRequest {
  std::optional<std::string> target;  // by default the active environment
  Strings imports;                    // repair only what these need
  MachineOptions machine;
  GpuOptions gpu;
  ReleaseOptions releases;
  std::chrono::seconds time_limit = k_default_time_limit;  // for each real import of the proof
  Consent consent = Consent::ask;
  bool trusts_quarantined_files = false;

  // With a command, its failure is the evidence and its success the proof. It gets this process's input and
  // terminal, and is run several times.
  Strings command;
  std::chrono::seconds run_time_limit = k_default_run_time_limit;
  std::optional<std::chrono::seconds> pass_after;  // a run that lasts so long is ended, and has passed
  size_t most_tries = 20;                          // of changes
  bool keeps_progress = false;                     // even if the command never passes
  bool keeps_output_free = false;  // by sending the command's standard output to standard error
};

namespace ops {
RepairOutcome fix(const FixRequest& request, Ui& ui);
}  // namespace ops

}  // namespace stackmend
