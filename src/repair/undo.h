#pragma once

#include <set>

#include "repair/journal.h"

namespace stackmend {

// Paths are from the environment's folder on.
struct UndoPlan {
  // Sorted by path. `after` is what is there now.
  FileRows rows;
  // Changed since the repair. What is there goes to the entry's `kept` folder.
  std::set<std::string> later_changes;
  // Changed, and the earlier file was never saved, or was written into. They stay as they are.
  Strings beyond_recall;
  // Which of the record's quarantine marks go back.
  std::vector<size_t> marks;
};

// Reads only. `successors` are the files of packages that have since replaced those which the repair put in.
// Throws RepairError if saved files are gone.
UndoPlan plan_undo(const Journal& journal, const RepairRecord& record, const Strings& successors);
UndoPlan plan_roll_back(FileRows changes);

// Needs no network and no free space. If it is interrupted, another undo goes on from there.
void carry_out(const UndoPlan& plan, const Journal& journal, RepairRecord& record, RepairRecord::State end);

}  // namespace stackmend
