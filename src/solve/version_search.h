#pragma once

#include "diagnose/traceback_fault.h"
#include "solve/repair_choice.h"

// The changes of packages that may get a failing command further. Only running it tells whether one does.
namespace stackmend {

// Specifiers by normalised name.
using VersionLimits = std::map<std::string, std::string>;

// What one failed run shows.
struct RunFault {
  TracebackFault traceback;
  std::optional<Finding> finding;  // its first error, if the environment's files show that too
  std::string entry;               // the import that fails, if any
  std::vector<ApiNeed> needs;      // that a rule has read from the message
  bool is_numpy_abi = false;
  bool may_be_versions = true;  // else only what the files show is repaired
};

struct PackageStep {
  RepairPlan plan;
  // Only dates speak for it, so some of its changes may not be needed. The likeliest come first.
  bool is_guess = false;
  VersionLimits limits;  // that later steps must keep to, or they would bring this fault back
};

// A whole set of packages as an installer would have chosen it on one day.
struct DatedRequest {
  Strings requirements;
  int64_t time = 0;
  std::map<std::string, int64_t> later_times;  // for packages that had no wheel for this Python by then
};

struct SearchSetting {
  const RepairSources& sources;
  VersionLimits limits;
  size_t most_guesses = SIZE_MAX;
  // Answers with exact versions, or with none if it cannot resolve.
  std::function<VersionLimits(const DatedRequest&)> resolve;
  // Whether the plan would destroy the user's own work. Such packages are in sources.kept from then on.
  std::function<bool(const RepairPlan&)> finds_hand_change;
};

class VersionSearch {
 public:
  // The environment must be as `target` has it during each call. All but `fault` must outlive the search.
  VersionSearch(const Machine& machine, const Target& target, RunFault fault, SearchSetting setting);
  ~VersionSearch();

  // The best founded first, and none twice. Nothing at the end.
  std::optional<PackageStep> next();
  // What stood in the way so far: a pin, an index that failed, this Python.
  std::vector<Finding> obstacles() const;

 private:
  class Ladder;

  std::unique_ptr<Ladder> m_ladder;
};

// The one plan that leads from where `earlier` starts to where `later` ends.
RepairPlan combined_plan(RepairPlan earlier, const RepairPlan& later);

}  // namespace stackmend
