#pragma once

#include "logs/sighting.h"
#include "model/finding.h"

namespace stackmend {

// The few lines that look most like the start of a failure, in the log's order. Lines that a rule has
// already accounted for are left out.
std::vector<Unknown> suspicious_lines(const LogFacts& facts, Audience audience);

}  // namespace stackmend
