#pragma once

#include "model/finding.h"
#include "ops/request.h"

namespace stackmend {

struct SnapshotRequest {
  std::optional<std::string> target;  // by default the active environment
  // The file to save it as, packed if it ends in .gz. {host} and {rank} are filled in.
  std::optional<std::string> output;
  Strings imports;
  MachineOptions machine;
  GpuOptions gpu;
};

struct SnapshotResult {
  Report report;
  std::string bytes;  // of the file, whether or not it was saved
  std::optional<std::string> saved_as;
};

namespace ops {
SnapshotResult snapshot(const SnapshotRequest& request);
}  // namespace ops

}  // namespace stackmend
