#pragma once

#include "solve/search.h"

namespace stackmend {

// Why no selection exists: the one fact or the few wishes to blame, the chain of reasons, and as remedies
// the nearest plans that would work.
Finding explain_refusal(const Catalog& catalog, const std::vector<Wish>& wishes);

}  // namespace stackmend
