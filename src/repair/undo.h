#pragma once

#include <map>
#include <set>

#include "repair/later_packages.h"

// Paths are from the environment's directory on.
namespace stackmend {

struct UndoPlan {
  // Sorted by path. `after` is what is there now.
  FileRows rows;
  // The repair's own paths that have changed since. What is there goes to the entry's `kept` directory.
  std::set<std::string> later_changes;
  // Not so if each of them may be what a killed installer left.
  bool has_later_work = false;
  // The earlier file was never saved, or has been written into.
  Strings beyond_recall;
  // Logs that have grown since, each with its text less the repair's part.
  std::map<std::string, std::string> shortened_logs;
  // Which of the record's quarantine marks go back.
  std::vector<size_t> marks;
};

// What was seen on the disk after an undo.
struct UndoResult {
  Strings not_restored;
  Strings kept;
  std::string kept_in;
  Strings left_alone;  // other programs' work
};

// These only read. They throw RepairError if saved files are gone.
UndoPlan plan_undo(const Journal& journal, const RepairRecord& record, const LaterFiles& later = {});
UndoPlan plan_undo(const Journal& journal, const RepairRecord& record, const FileRows& changes);

// Needs no network and no free space. If it is interrupted, another undo goes on from there.
UndoResult carry_out(const UndoPlan& plan, const Journal& journal, RepairRecord& record,
                     RepairRecord::State end);

}  // namespace stackmend
