#pragma once

#include "model/machine.h"

// The environments that Poetry and pixi keep for a project.
namespace stackmend {

struct ProjectEnvironment {
  std::string tool;
  std::string prefix;
};

// That of the nearest project at or above the working directory, if it has been made.
std::optional<ProjectEnvironment> find_project_environment(const Machine& machine);

// Whether Poetry has named this environment after the project in that directory.
bool is_poetry_environment_of(const Machine& machine, const std::string& prefix,
                              const std::string& directory);

}  // namespace stackmend
