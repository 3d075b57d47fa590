#pragma once

#include "cli/command.h"
#include "probe/index/index_client.h"
#include "solve/repair_choice.h"

namespace stackmend {

// Adds --index-url, --find-links and --offline.
std::vector<Option> with_release_options(std::vector<Option> options);

// Whether --index-url or --find-links is given.
bool names_releases(const Arguments& arguments);
// The same places for a printed pip or uv command, without credentials.
Strings installer_options_for(const Arguments& arguments);

// The releases that these options name, by default those of pip's configuration. `environment` may be null.
// Throws InputError for an address or a folder that is none. Nothing is fetched until it is needed.
std::unique_ptr<IndexClient> open_releases(const Machine& machine, const PythonEnvironment* environment,
                                           const Arguments& arguments);

// For choose_repair, with progress on a terminal. Set `conda` and `excluded` on the result as needed.
RepairSources repair_sources(const Machine& machine, const Target& target, const ReleaseSource& releases);

// With --index-url or --find-links, puts the release that mends a finding before its other remedies.
void advise_from_releases(const Machine& machine, const std::vector<Target>& targets,
                          const CheckOptions& options, const Arguments& arguments, Report& report);

}  // namespace stackmend
