#pragma once

#include "logs/sighting.h"
#include "model/log_finding.h"

namespace stackmend {

// Turns what rules saw into findings: one a cause, causes before their consequences, and without the
// failures that the tool went on to get past. `has_failed` says that the run is known to have failed.
std::vector<LogFinding> rank_sightings(const std::vector<Sighting>& sightings, bool has_failed);

}  // namespace stackmend
