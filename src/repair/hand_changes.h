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

}  // namespace stackmend
