#pragma once

#include "solve/repair/trial.h"

// What else has to change so that every package stays content, from metadata alone.
namespace stackmend::solve {

// Throws FetchError or ArchiveError.
bool keeps_all_content(const PackageChange& change, const Trial& trial);
// Whether the history shows, with no request, that it does not.
bool is_known_to_move_others(const PackageChange& change, const Trial& trial);

// The change, and as few more as were found to do. Nothing if there is no way, or it would change one of
// the `settled` packages.
std::optional<Changes> with_requirements(const PackageChange& change, const Trial& trial,
                                         const Strings& settled);

// The same for several. `narrow` may strike out releases of each package that has to follow.
using OfferFilter = std::function<void(std::vector<const Offer*>&)>;
std::optional<Changes> with_requirements(Changes changes, const Trial& trial, const Strings& settled,
                                         const OfferFilter& narrow);

}  // namespace stackmend::solve
