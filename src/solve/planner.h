#pragma once

#include "solve/package_request.h"

namespace stackmend {

// One consistent set of versions for the machine with its commands, or the reason why there is none.
Plan make_plan(const Knowledge& tables, const PlanMachine& machine, std::vector<PackageRequest> requests);

}  // namespace stackmend
