#pragma once

#include "knowledge/stack_tables.h"
#include "model/finding.h"

namespace stackmend {

// Null for a release with no known defect.
const Table* known_bad_row(const StackTables& tables, std::string_view name, std::string_view version);

// `barred_by` is a need of the mended release that this machine does not meet, or empty.
Finding known_bad_finding(const Table& row, const std::string& version, const std::string& barred_by);

}  // namespace stackmend
