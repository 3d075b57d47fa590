#pragma once

#include "model/snapshot.h"

// Snapshots on disk. Both throw InputError.
namespace stackmend {

enum class SnapshotParts { summary, all };

// Nothing if the name is not that of a file which looks like a snapshot.
std::optional<Snapshot> read_snapshot(const std::string& name, SnapshotParts parts);

enum class Packing { none, gzip };

std::string snapshot_bytes(const Snapshot& snapshot, Packing packing);

}  // namespace stackmend
