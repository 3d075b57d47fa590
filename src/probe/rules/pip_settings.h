#pragma once

#include "probe/rules/setup_draft.h"

namespace stackmend {

// pip's configuration files and the PIP_* environment variables.
void read_pip_settings(SetupDraft& draft);

// The index that pip uses where none is configured. Empty if no pip is found. `environment` may be null.
std::string pips_own_index(const FileView& files, const PythonEnvironment* environment);

// XDG_CONFIG_HOME, or its default.
std::string user_config_directory(const Machine& machine);
// XDG_CONFIG_DIRS, or its default.
Strings shared_config_directories(const Machine& machine);
// %PROGRAMDATA%, or its default.
std::string program_data_directory(const Machine& machine);

}  // namespace stackmend
