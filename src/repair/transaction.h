#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "repair/journal.h"

namespace stackmend {

// One repair of an environment whose journal is locked. Installers replace files and do not write into them,
// so a hard link saves a file, whatever its size. The few that they do write into are copied.
//
// Whatever happens between the constructor and commit(), a kill included, an undo brings all back.
class Transaction {
 public:
  Transaction(const Journal& journal, RepairRecord record);
  Transaction(const Transaction&) = delete;
  ~Transaction();

  // Call it before each change. `reach` has the files and folders that the change may replace or remove, from
  // the environment's folder on; empty if that is not known. It spares work only where links are costly.
  void prepare(const Strings& reach, const Strings& steps, const std::vector<ChangedPackage>& packages);

  void commit();
  // Returns the paths that could not be brought back.
  Strings roll_back();

 private:
  void save(const FileRow& row) const;

  const Journal& m_journal;
  RepairRecord m_record;
  FileRows m_inventory;
  bool m_saves_everything = false;

  // The time of the state file tells an undo after a kill which changes came later.
  std::thread m_pulse;
  std::mutex m_mutex;
  std::condition_variable m_ending;
  bool m_has_ended = false;
};

}  // namespace stackmend
