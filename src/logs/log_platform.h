#pragma once

#include <span>

#include "logs/sighting.h"
#include "model/machine.h"

namespace stackmend {

// Gives each sighting the first of its `platform_cases` whose platforms are shown, with the fields that
// show them. The signs are in data/logs/platforms.toml. `writer` is the machine that wrote the log, or null.
void choose_platform_cases(std::vector<Sighting>& sightings, std::span<const LogLine> lines,
                           const Machine* writer);

// Throws InputError if there is no such platform.
void check_platform_name(const std::string& name);

}  // namespace stackmend
