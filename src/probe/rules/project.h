#pragma once

#include "probe/rules/setup_draft.h"

namespace stackmend {

// A directory and its pyproject.toml.
using Manifest = std::pair<std::string, Table>;

// The project that an environment was made for.
struct Project {
  std::string directory;
  std::vector<Manifest> manifests;           // its own, then those of the members of its uv workspace
  std::vector<RequirementSet> declarations;  // those that the environment follows
  std::vector<UnreadSetting> unread;
};

// A file that merely lies in the working directory does not make it the environment's project.
std::optional<Project> find_project(const SetupDraft& draft);

// Whether the directory keeps an environment of its own that is not the examined one.
bool has_another_environment(const SetupDraft& draft, const std::string& directory);

// Its constraints, lock files and second files of requirements.
Strings other_declaration_files(const FileView& files, const std::string& directory);

// The directory, then its parents.
Strings directories_upwards(std::string directory);

}  // namespace stackmend
