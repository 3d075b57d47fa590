#pragma once

#include "model/finding.h"

namespace stackmend {

// One stretch of releases that have a name. A version is empty where there is none.
struct NameSpan {
  struct Change {
    std::string version;
    std::string what;  // "makes keyword-only: sr"
  };

  std::string name;
  std::string package;  // the distribution
  std::string title;
  std::string first;
  std::string last;
  std::string added_in;  // empty if the oldest release that is known has it
  std::string added_on;
  std::string removed_in;
  std::string removed_on;
  // It may have come or gone in an earlier release, of which that is not known.
  bool is_addition_exact = true;
  bool is_removal_exact = true;
  std::string moved_to;
  std::vector<Change> changes;  // to its parameters, that can break a call
};

struct NameHistory {
  Report report;     // its `unknown` has the names that no release shows
  std::string date;  // no later release is known
  std::vector<NameSpan> spans;
};

}  // namespace stackmend
