#pragma once

#include <set>

#include "model/plan.h"

namespace stackmend {

// What was asked about one path, with the answers; see base/answer_book.h.
struct FileAnswers {
  std::string path;
  std::map<std::string, std::string> answers;
};

// What another person needs to know about a machine. Personal details are masked in all of it.
struct Snapshot {
  // By kind, as data/snapshot.toml lists them, and then by name: facts["package"]["numpy"] is "2.1.0".
  using Facts = std::map<std::string, std::map<std::string, std::string>>;

  std::string made_by;
  Facts facts;
  PlanMachine machine;
  Report report;  // of `check`, there
  // All that this check asked. The rest is the summary, which may be read without them.
  std::vector<FileAnswers> files;
};

// What a new diagnosis asked, and the snapshot does not say.
struct SnapshotGaps {
  std::set<std::string> paths;
  bool are_only_details = true;  // so that no finding rests on them
};

// The action that prints as this command. It is only ever shown: a snapshot is another person's word.
Action action_for(Strings command);

// One fact in which a group differs from the first group. A value is absent where that side lacks the fact.
struct Difference {
  std::string kind;
  std::string name;
  std::optional<std::string> before;
  std::optional<std::string> after;
  std::string explains;  // the code of a finding that only one side has; may be empty
};

// Snapshots with the same facts and findings.
struct SnapshotGroup {
  Strings members;
  size_t errors = 0;
  // Against the first group.
  std::vector<Finding> new_findings;
  std::vector<Finding> gone_findings;
  std::vector<Difference> differences;  // those that explain a finding first
};

struct Comparison {
  std::vector<SnapshotGroup> groups;  // the largest first; among equals, as they were given
  Strings odd;                        // the members of the other groups, where the first has the majority
};

}  // namespace stackmend
