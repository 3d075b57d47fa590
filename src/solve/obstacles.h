#pragma once

#include "solve/catalog.h"

// Why a candidate cannot run on the machine, whatever else is installed with it.
namespace stackmend {

void find_obstacles(const Catalog& catalog, ReleaseBuild& candidate);
// `oldest` is the glibc or macOS that its wheel asks for.
void find_os_obstacle(const PlanMachine& machine, std::string_view oldest, ReleaseBuild& candidate);

}  // namespace stackmend
