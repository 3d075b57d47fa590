#pragma once

#include "solve/search.h"

namespace stackmend {

// Why no selection exists: the one fact or the few requests to blame, the chain of reasons, and as remedies
// the nearest plans that would work.
Finding explain_refusal(const Catalog& catalog, const std::vector<PackageRequest>& requests);

}  // namespace stackmend
