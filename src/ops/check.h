#pragma once

#include "model/snapshot.h"
#include "ops/ui.h"

namespace stackmend {

struct CheckRequest {
  Strings targets;  // environments, binaries, wheels or one snapshot; by default the active environment
  std::optional<std::string> environment;  // where the one target is a project
  Strings imports;                         // only these, in this order
  MachineOptions machine;
  GpuOptions gpu;
  ReleaseOptions releases;
  bool is_live = false;                            // also do the real imports, which runs the packages' code
  std::optional<std::chrono::seconds> time_limit;  // for each of those
  bool is_for_others = false;
  bool has_added_tables = false;  // to a snapshot, that is another question than its maker's
};

struct CheckResult {
  Report report;
  // With is_for_others: the report and the machine's facts, with personal details masked.
  std::optional<Snapshot> masked;
  NextStep next_step = NextStep::none;
  // Of a project: what would run it, where that is known.
  std::string environment;
  Strings command;
};

namespace ops {
CheckResult check(const CheckRequest& request, Ui& ui);
}  // namespace ops

}  // namespace stackmend
