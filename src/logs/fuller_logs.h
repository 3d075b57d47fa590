#pragma once

#include "logs/sighting.h"
#include "model/log_finding.h"
#include "model/machine.h"

namespace stackmend {

// Reads the fuller logs that these sightings point to, and returns what rules see in them. Each one that
// is read or missed is noted in the diagnosis. A pointer is followed only to a file with a log's name.
std::vector<Sighting> follow_pointers(const std::vector<Sighting>& sightings, const Machine& machine,
                                      const std::string& log_directory, LogDiagnosis& diagnosis);

}  // namespace stackmend
