#pragma once

#include "ops/common/diagnosis.h"
#include "ops/snapshot.h"
#include "snapshot/recorded_machine.h"
#include "snapshot/snapshot_file.h"
#include "snapshot/summary.h"

// What the operations that make or read snapshots share. All throw InputError.
namespace stackmend {

// Of the diagnoser's first target. Not yet masked.
Snapshot summary_of(const Diagnoser& diagnoser, Report report,
                    const std::set<std::string>& mapped_files = {});

// Checks the target, and masks what that has read.
Snapshot take_snapshot(const SnapshotRequest& request, SnapshotParts parts);

// The target of the snapshot with this name.
Target recorded_target(const std::string& name, const RecordedMachine& recorded);

// The snapshot's GPUs and driver, unless the options give others.
std::shared_future<GpuFacts> recorded_gpu(const Snapshot& snapshot, const RecordedMachine& recorded,
                                          const Target& target, const GpuOptions& options);

}  // namespace stackmend
