#pragma once

#include "ops/ui.h"

namespace stackmend {

struct FixRequest {
  std::optional<std::string> target;  // by default the active environment
  Strings imports;                    // repair only what these need
  MachineOptions machine;
  GpuOptions gpu;
  ReleaseOptions releases;
  std::chrono::seconds time_limit = k_default_time_limit;  // for each real import of the proof
  Consent consent = Consent::ask;
  bool trusts_quarantined_files = false;
};

namespace ops {
RepairOutcome fix(const FixRequest& request, Ui& ui);
}  // namespace ops

}  // namespace stackmend
