#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "repair/footprint.h"
#include "repair/undo.h"

namespace stackmend {

// One repair of an environment whose journal is locked. Whatever happens between the constructor and
// commit(), a kill included, an undo brings the footprint back, and touches nothing else.
class Transaction {
 public:
  // Saves the footprint's files. `scope` is watched, only to say afterwards whether all is as it was.
  Transaction(const Journal& journal, RepairRecord record, const Footprint& footprint, Strings scope);
  Transaction(const Transaction&) = delete;
  ~Transaction();

  // Call it as soon as the installers have ended. What changes later is another program's work.
  void record_changes();
  void commit();
  UndoResult roll_back();

 private:
  void save(const FileRow& row) const;

  const Journal& m_journal;
  RepairRecord m_record;
  Strings m_scope;
  FileRows m_inventory;
  FileRows m_claims;
  std::optional<FileRows> m_changes;

  // The time of the state file tells an undo after a kill which changes came later.
  std::thread m_pulse;
  std::mutex m_mutex;
  std::condition_variable m_ending;
  bool m_has_ended = false;
};

}  // namespace stackmend
