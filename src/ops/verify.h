#pragma once

#include "host/child_process.h"
#include "model/verification.h"
#include "ops/ui.h"

namespace stackmend {

struct VerifyRequest {
  std::optional<std::string> target;  // by default the active environment and what else the machine has
  Strings frameworks;                 // by default all that are installed
  Strings devices;                    // "cpu", "cuda" or "mps"; by default all that there are
  std::optional<std::string> mnist;   // a directory or zip to train on, in place of generated data
  std::optional<std::string> model;   // what to train on it
  std::chrono::seconds time_limit = k_default_time_limit;  // for a runner that makes no progress
  GpuOptions gpu;
};

struct VerifyResult {
  Verification verification;
  // How the runner ended if the user stopped it. The verification is empty then.
  std::optional<ChildEnd> interruption;
};

namespace ops {
VerifyResult verify(const VerifyRequest& request, Ui& ui);
}  // namespace ops

}  // namespace stackmend
