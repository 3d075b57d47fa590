#pragma once

#include "solve/search.h"

namespace stackmend {

// What the user should know about a plan that works: bad releases, the driver, PTX and Apple's GPU.
void add_remarks(const Catalog& catalog, const Selection& selection, Plan& plan);

}  // namespace stackmend
