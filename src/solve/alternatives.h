#pragma once

#include "solve/search.h"

namespace stackmend {

// The nearest plans that work: other releases, a change of the fact that is to blame, and the CPU.
std::vector<Remedy> find_alternatives(const Catalog& catalog, const std::vector<PackageRequest>& requests,
                                      std::optional<MachineFact> blamed);

// The oldest driver on which all of a selection runs.
std::optional<Version> least_driver(const Selection& selection);

}  // namespace stackmend
