#pragma once

#include <array>
#include <cstdint>

#include "base/text.h"

namespace stackmend {

struct ChangedPackage {
  std::string name;
  std::string from;  // empty for one that is added
  std::string to;    // empty for one that is removed
  std::string tool;  // "pip", "micromamba"
  std::optional<uint64_t> download_size;

  bool operator==(const ChangedPackage&) const = default;
};

// A quarantine mark that a repair took away.
struct LiftedMark {
  std::string holder;  // the file that had it: from the environment's directory on, or absolute if outside
  std::string value;
  bool is_apple_double = false;  // else it was the holder's extended attribute
};

inline constexpr int k_journal_format = 2;

// One entry of an environment's journal.
struct RepairRecord {
  enum class State { applying, applied, undoing, undone, rolled_back };

  int format = k_journal_format;
  size_t number = 0;
  State state = State::applying;
  int64_t started = 0;  // nanoseconds since 1970, by the file system's clock
  Strings faults;       // the summaries of the findings that it was made for
  Strings steps;        // in words
  std::vector<ChangedPackage> packages;
  Strings directories;                // that belong to the installer whole
  Strings installed;                  // the labels of all packages before it
  Strings imports;                    // that are to prove it
  bool is_proven_by_command = false;  // the user's own, which the journal does not hold
  // In format 1, the directories that it watched; all but a few if empty.
  Strings scope;
  // Where there are any, they are all that the repair changed.
  std::vector<LiftedMark> marks;

  bool is_unfinished() const { return state == State::applying || state == State::undoing; }
  bool can_be_undone() const { return is_unfinished() || state == State::applied; }
};

inline constexpr std::array<std::string_view, 5> k_repair_state_names = {"applying", "applied", "undoing",
                                                                         "undone", "rolled-back"};

inline std::string_view name_of(RepairRecord::State state) {
  return k_repair_state_names.at(static_cast<size_t>(state));
}

}  // namespace stackmend
