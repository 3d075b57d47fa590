#pragma once

#include "ops/ui.h"
#include "probe/index/index_client.h"
#include "repair/journal.h"
#include "repair/wheel_tool.h"

namespace stackmend {

// Leaves one wheel for each package to be installed in the journal's download directory, building it where
// there is only a source.
void download_wheels(const std::vector<PackageChange>& changes, const IndexClient& releases,
                     const WheelTool& tool, const Journal& journal, Ui& ui);

}  // namespace stackmend
