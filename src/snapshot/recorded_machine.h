#pragma once

#include "model/environment.h"
#include "model/machine.h"
#include "snapshot/recorded_view.h"

namespace stackmend {

// What `snapshot` was asked to check.
struct RecordedCheck {
  std::string target;          // as it was named; empty for the default one
  std::string own_executable;  // which the default must not be the environment of
  Strings imports;

  Target probe(const Machine& machine) const;
};

// The request, and what the machine says beside its files, with only the allowed variables.
FileAnswers process_answers(const Machine& machine, const RecordedCheck& request);

// The machine of a snapshot. It runs nothing and opens nothing.
class RecordedMachine {
 public:
  // The snapshot must outlive it. The version replaces the one that was given when the snapshot was made.
  explicit RecordedMachine(const Snapshot& snapshot, const std::optional<Version>& os_version = {});

  const Machine& machine() const { return m_machine; }
  const RecordedCheck& request() const { return m_request; }
  // Makes a gap of each import whose top-level name may be among those that a listing withholds.
  void expect_imports(const Target& target, const Strings& imports) const;
  SnapshotGaps gaps() const { return m_files.gaps(); }

 private:
  RecordedView m_files;
  Machine m_machine;
  RecordedCheck m_request;
};

}  // namespace stackmend
