#pragma once

#include "probe/index/index_client.h"
#include "repair/journal.h"
#include "repair/wheel_tool.h"

namespace stackmend {

// Leaves one wheel for each package to be installed in the journal's download folder, building it where
// there is only a source. Shows its progress on standard error.
void download_wheels(const std::vector<PackageChange>& changes, const IndexClient& releases,
                     const WheelTool& tool, const Journal& journal);

}  // namespace stackmend
