#pragma once

#include "model/finding.h"
#include "model/install_rules.h"

// Fixes written into the project, so that its next sync keeps them.
namespace stackmend {

// The same change by the project's own tool: `uv add`, `poetry add` or `pixi add`. Nothing without such a
// tool, for a fix that changes no requirement, or against an exact pin. `installed` has the keys of the
// environment's packages.
std::optional<Remedy> remedy_by_project_tool(const InstallRules& rules, const Strings& installed,
                                             const Remedy& remedy);

// "; put `numpy<2` in requirements.txt, so that ...". Empty where the project has no such file.
std::string advice_for_requirements_file(const InstallRules& rules, const Strings& installed,
                                         const std::vector<Action>& steps);

}  // namespace stackmend
