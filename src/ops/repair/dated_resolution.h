#pragma once

#include "ops/common/releases.h"
#include "solve/version_search.h"

namespace stackmend {

// Has uv resolve the request from the user's indexes, under their pins. Nothing is installed or built. Empty
// without uv, without a solution, and where a package has a source that uv would not be told of.
VersionLimits resolve_as_of(const DatedRequest& request, const Machine& machine,
                            const PythonEnvironment& environment, const Releases& releases, Ui& ui);

}  // namespace stackmend
