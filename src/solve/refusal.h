#pragma once

#include "solve/search.h"

namespace stackmend {

// Why no selection exists: the one fact or the few requests to blame, the chain of reasons, and as remedies
// the nearest plans that would work.
// One finding. It is only a warning, beside a decisive unknown, where the tables may lack the build.
Report explain_refusal(const Catalog& catalog, const std::vector<PackageRequest>& requests);

}  // namespace stackmend
