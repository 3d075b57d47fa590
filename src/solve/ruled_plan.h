#pragma once

#include "solve/package_request.h"

// `plan` under the user's rules.
namespace stackmend {

// Narrows each request to its pins, and hands the rest to the machine. A release that the user asks for by
// name takes the place of the project's pin, and the returned notes say so; it does not lift a constraint.
Strings pin_requests(const Knowledge& tables, InstallRules& rules, std::vector<PackageRequest>& requests,
                     PlanMachine& machine);

// make_plan, with the pins that stand in the way named.
Plan make_pinned_plan(const Knowledge& tables, const InstallRules& rules, const PlanMachine& machine,
                      const std::vector<PackageRequest>& requests);

// Gives the commands their indexes, URLs and hashes, or turns the plan into a refusal that names the rule.
void put_plan_under_rules(const InstallRules& rules, const PlanMachine& machine,
                          const std::vector<PackageRequest>& requests, Plan& plan);

}  // namespace stackmend
