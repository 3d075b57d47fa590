#pragma once

#include "model/environment.h"
#include "model/repair_plan.h"

namespace stackmend {

// What of the user's own the change would destroy: an edit to one of the package's files, a link in its
// directory, or the directory that it is linked to. `mended` are the plan's findings; a file that one of them
// calls damaged is no edit.
std::optional<std::string> hand_change_in(const Package& package, const PackageChange& change,
                                          const std::vector<Finding>& mended,
                                          const PythonEnvironment& environment,
                                          const std::string& environment_directory);

// Adds the packages of the plan for which there is such a reason to `kept`. Whether there were any. Throws
// RepairError if the plan changes one that is there already.
bool keep_hand_changed_packages(const RepairPlan& plan, const PythonEnvironment& environment,
                                const std::string& environment_directory,
                                std::map<std::string, std::string>& kept);

}  // namespace stackmend
