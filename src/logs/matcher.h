#pragma once

#include "logs/sighting.h"
#include "logs/word_sieve.h"

namespace stackmend {

class Knowledge;

// Throws InputError for a pattern of a user's rule that does not compile, or that the search could not find.
void check_added_log_rules(const Knowledge& tables);

// The places in uncleaned text at which a rule may match. A word as common as "not found" counts only if
// a rule matches its line.
std::vector<WordHit> promising_places(std::string_view text);

// Applies every rule to consecutive lines of a log.
std::vector<Sighting> match_rules(std::vector<LogLine> lines);

}  // namespace stackmend
