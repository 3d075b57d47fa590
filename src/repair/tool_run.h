#pragma once

#include "host/child_process.h"

// What the installers have in common.
namespace stackmend {

using ProcessVariables = std::map<std::string, std::string>;

// For a download or a build of any size.
inline constexpr std::chrono::hours k_installer_time_limit{6};

// Throws RepairError, with the end of what `tool` printed, unless it succeeded.
ChildResult run_installer(const std::string& tool, const ChildRequest& request);
std::string describe_failure(const std::string& tool, const ChildResult& result);

// Hides the login and conda's token, and keeps the channel. Messages go through mask_urls.
std::string without_secrets(std::string_view url);

// Without those that begin with one of `prefixes`, and those that redirect a Python.
ProcessVariables variables_without(ProcessVariables variables,
                                   std::initializer_list<std::string_view> prefixes);

// On PATH, else in one of the directories where the program is usually put. Empty if it is nowhere.
std::string find_installer(const std::string& name, const ProcessVariables& variables,
                           Strings usual_directories);

}  // namespace stackmend
