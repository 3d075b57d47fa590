#pragma once

#include <set>

#include "model/environment.h"
#include "model/machine.h"
#include "snapshot/mask.h"

namespace stackmend {

MaskingRules masking_rules();

// Not yet masked. `mapped_files` are those that the check which made the report has mapped.
Snapshot summary_of(const Machine& machine, const Target& target, const GpuMachine& gpu,
                    const CudaInstalls& installs, Report report, const std::set<std::string>& mapped_files);

// Masks the user's and the host's names, as this machine's files and environment variables give them.
void mask_for_others(Snapshot& snapshot, const Machine& machine);

// For a report that does not depend on this machine, such as a wheel's.
Snapshot masked_report(const Machine& machine, Report report);

}  // namespace stackmend
