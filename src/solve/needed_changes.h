#pragma once

#include <functional>
#include <set>

#include "model/repair_plan.h"
#include "simulate/package_index.h"

namespace stackmend {

// What each release requires that was seen installed.
class RequirementBook {
 public:
  struct Need {
    std::string key;
    std::string specifier;
  };
  struct Entry {
    std::string key;
    std::string version;
    std::vector<Need> needs;
    bool is_condas = false;
  };

  // The first one is the environment before any change.
  void learn(const PackageIndex& packages);
  // The packages that the environment would hold after the plan, by key.
  std::map<std::string, const Entry*> after(const RepairPlan& plan) const;

 private:
  std::map<std::pair<std::string, std::string>, Entry> m_entries;  // by key and version
  std::map<std::string, const Entry*> m_first;
};

// A change that may not be needed.
struct DoubtfulChange {
  std::string name;
  std::optional<PackageChange> otherwise;  // what an earlier step had done to that package
};

// Whether the command gets as far with this plan.
using PlanTest = std::function<bool(const RepairPlan&)>;

// Tests the working plan with fewer and fewer of its doubtful changes, by bisection. None of those plans
// leaves a requirement unmet that was met at first. The likeliest to be needed come first in `doubtful`.
void give_back_changes(const RepairPlan& working, const std::vector<DoubtfulChange>& doubtful,
                       const RequirementBook& book, const PlanTest& test);

}  // namespace stackmend
