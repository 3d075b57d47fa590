#pragma once

#include <set>

#include "solve/catalog.h"

namespace stackmend {

// One candidate for each package, the frameworks first.
struct Selection {
  std::vector<const ReleaseBuild*> chosen;

  const ReleaseBuild* find(std::string_view package) const;
};

// The most wanted candidates that meet the requests, each other's needs, and the machine but for `ignored`.
std::optional<Selection> select_candidates(const Catalog& catalog,
                                           const std::vector<PackageRequest>& requests,
                                           const std::set<MachineFact>& ignored = {});

bool meets(const ReleaseBuild& candidate, const PlanNeed& requirement);

}  // namespace stackmend
