#pragma once

#include "solve/search.h"

namespace stackmend {

// The packages of a selection and the commands that install them.
Plan plan_steps(const PlanMachine& machine, const std::vector<PackageRequest>& requests,
                const Selection& selection);

// "torch 2.7.1+cu126 and torchvision 0.22.1+cu126"
std::string list_packages(const Plan& plan);

}  // namespace stackmend
