#pragma once

#include "knowledge/rows.h"
#include "model/finding.h"

namespace stackmend {

// Null for a release with no known defect.
const KnownBadRow* known_bad_row(const Knowledge& tables, std::string_view name, std::string_view version);

// `barred_by` is a need of the mended release that this machine does not meet, or empty.
Finding known_bad_finding(const KnownBadRow& row, const std::string& version, const std::string& barred_by);

}  // namespace stackmend
