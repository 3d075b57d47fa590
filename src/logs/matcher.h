#pragma once

#include "logs/sighting.h"
#include "logs/word_sieve.h"

namespace stackmend {

// The words without which no rule can match.
const WordSieve& rule_sieve();

// Applies every rule to consecutive lines of a log.
std::vector<Sighting> match_rules(std::vector<LogLine> lines);

}  // namespace stackmend
