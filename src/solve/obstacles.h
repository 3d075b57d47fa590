#pragma once

#include "solve/catalog.h"

// Why a candidate cannot run on the machine, whatever else is installed with it.
namespace stackmend {

void find_obstacles(const Catalog& catalog, ReleaseBuild& candidate);
bool is_for_this_jetson(const PlanMachine& machine, const BuildRow& build);
// `oldest` is the glibc or macOS that its wheel asks for.
void find_os_obstacle(const PlanMachine& machine, std::string_view oldest, ReleaseBuild& candidate);

}  // namespace stackmend
