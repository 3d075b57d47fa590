#pragma once

#include <set>

#include "cli/command.h"
#include "diagnose/gpu/gpu_scene.h"
#include "model/snapshot.h"

// What the commands that make or read snapshots share. All throw InputError.
namespace stackmend {

// Masked. `mapped_files` are those that the check which made the report has mapped.
Snapshot snapshot_of(const Machine& machine, const Target& target, const GpuFacts& gpu, Report report,
                     const std::set<std::string>& mapped_files = {});

// For a report that does not depend on this machine, such as a wheel's.
Snapshot snapshot_of(const Machine& machine, Report report);

// Checks the target of that name, or the default one.
Snapshot take_snapshot(const Strings& names, const Arguments& arguments);

// Nothing if the name is not that of a file which looks like a snapshot.
std::optional<Snapshot> read_snapshot(const std::string& name);

// `check` for a snapshot. Nothing if no operand is one, or else the exit status.
std::optional<int> check_snapshot(const Arguments& arguments);

// Returns the exit status.
int print_markdown(const Snapshot& snapshot, const Arguments& arguments);

}  // namespace stackmend
