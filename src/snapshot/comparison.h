#pragma once

#include "model/snapshot.h"

namespace stackmend {

// Takes snapshots one at a time, and keeps only one of each group of equal ones.
class SnapshotGrouper {
 public:
  void add(const std::string& name, Snapshot snapshot);
  // Each group against the largest. At least one snapshot must have been added.
  Comparison compare() const;

 private:
  std::vector<std::pair<Snapshot, Strings>> m_groups;  // with the members' names
  std::map<std::string, size_t> m_positions;           // by the digest of what must be equal
};

}  // namespace stackmend
