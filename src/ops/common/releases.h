#pragma once

#include <span>

#include "ops/command.h"
#include "probe/index/index_client.h"
#include "probe/rules/installer_setup.h"
#include "solve/repair_choice.h"

namespace stackmend {

// Adds --index-url, --find-links and --offline.
std::vector<Option> with_release_options(std::vector<Option> options);

// Whether --index-url or --find-links is given.
bool names_releases(const Arguments& arguments);
// The same places for a printed pip or uv command, without credentials.
Strings installer_options_for(const Arguments& arguments);

// The user's settings and rules, with these options over them. Throws InputError for an address or a folder
// that is none.
InstallerSetup installer_setup_for(const Machine& machine, SetupRequest request, const Arguments& arguments);

// Where one environment's packages come from. Nothing is fetched until it is needed.
struct Releases {
  // `environment` may be null.
  Releases(const Machine& machine, const PythonEnvironment* environment, const Arguments& arguments);
  Releases(const Machine& machine, const PythonEnvironment* environment, InstallerSetup setup);

  InstallRules rules;
  IndexClient client;
};

// For choose_repair, with progress on a terminal. Set `conda` and `excluded` on the result as needed.
RepairSources repair_sources(const Machine& machine, const Target& target, const Releases& releases);

// Every report that may hold an install command passes through this once, after its remedies are complete.
void follow_install_rules(const Machine& machine, std::span<const Target> targets, const Arguments& arguments,
                          Report& report);

// With --index-url or --find-links, puts the release that mends a finding before its other remedies.
void advise_from_releases(const Machine& machine, const std::vector<Target>& targets,
                          const CheckOptions& options, const Arguments& arguments, Report& report);

}  // namespace stackmend
