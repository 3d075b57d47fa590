#pragma once

#include <span>

#include "logs/sighting.h"

namespace stackmend {

// Finds the Python exception that ended the run, and sets each sighting's `fate` by it. That is the last one
// which does more than relay another process's failure; of a job's processes, the first to fail counts.
void mark_fates(std::vector<Sighting>& sightings, std::span<const LogLine> lines);

}  // namespace stackmend
