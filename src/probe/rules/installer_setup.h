#pragma once

#include "model/environment.h"
#include "model/install_rules.h"
#include "probe/index/index_settings.h"
#include "probe/rules/requirement_set.h"

namespace stackmend {

// Where the user's installer would take packages from, and under which rules.
struct InstallerSetup {
  IndexSettings indexes;
  InstallRules rules;
};

struct SetupRequest {
  const PythonEnvironment* environment = nullptr;
  MarkerVariables markers;
  bool uses_uv = false;               // also without an environment that shows it
  std::vector<RequirementSet> named;  // the files that the command line names
  bool has_named_index = false;       // the command line replaces the configured indexes
};

// Reads pip's and uv's settings, the environment's project, and where its packages came from. What cannot be
// read or followed ends up in InstallRules::unread.
InstallerSetup read_installer_setup(const Machine& machine, const SetupRequest& request);

}  // namespace stackmend
