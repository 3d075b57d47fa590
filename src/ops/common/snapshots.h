#pragma once

#include <future>

#include "diagnose/gpu/gpu_context.h"
#include "model/snapshot.h"
#include "ops/command.h"
#include "snapshot/mask.h"
#include "snapshot/recorded_machine.h"
#include "snapshot/snapshot_file.h"

// What the commands that make or read snapshots share. All throw InputError.
namespace stackmend {

MaskingRules masking_rules();

// Masked. Only the summary.
Snapshot snapshot_of(const Machine& machine, const Target& target, const GpuFacts& gpu, Report report);

// For a report that does not depend on this machine, such as a wheel's.
Snapshot snapshot_of(const Machine& machine, Report report);

// Checks the target of that name, or the default one.
Snapshot take_snapshot(const Strings& names, const Arguments& arguments, SnapshotParts parts);

// The target of the snapshot with this name.
Target recorded_target(const std::string& name, const RecordedMachine& recorded);

// The snapshot's cards and driver, unless the options give others.
std::shared_future<GpuFacts> recorded_gpu(const Snapshot& snapshot, const RecordedMachine& recorded,
                                          const Target& target, const Arguments& arguments);

// Returns the exit status.
int print_markdown(const Snapshot& snapshot, const Arguments& arguments);

}  // namespace stackmend
