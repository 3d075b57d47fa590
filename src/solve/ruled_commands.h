#pragma once

#include "model/environment.h"
#include "model/install_rules.h"

// Printed install commands under the user's rules.
namespace stackmend {

// Adds what makes the installer take this package from its own place, and keep the pins of the others.
void route_command(const InstallRules& rules, const std::string& key, InstallPackages& command);

struct RuledSteps {
  std::vector<Action> steps;
  std::optional<Rule> objection;  // with one, the steps are not to be printed
  bool takes_a_url = false;
  bool is_reverted = false;  // by the next sync from the lock file
};

// Narrows each requirement to its pins, and gives it its URL or its index. `installed` has the keys of the
// environment's packages.
RuledSteps steps_under_rules(const InstallRules& rules, const Strings& installed,
                             const std::vector<Action>& steps);

// Whether any remedy installs a package with pip, uv or conda into this environment.
bool has_install_commands(const Report& report, const PythonEnvironment& environment);

// In a project that has a tool of its own, the command is that tool's.
// A remedy that a rule forbids loses its commands, names the rule, and goes behind those that still have one.
void put_remedies_under_rules(const InstallRules& rules, const PythonEnvironment& environment,
                              Report& report);

}  // namespace stackmend
