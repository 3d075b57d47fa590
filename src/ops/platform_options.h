#pragma once

#include "model/platform.h"
#include "ops/command.h"

namespace stackmend {

// Adds --os, --os-version, --arch and --python, for commands that judge a target's files.
std::vector<Option> with_platform_options(std::vector<Option> options);

// Throws InputError for a value that is none.
GivenPlatform read_given_platform(const Arguments& arguments);

}  // namespace stackmend
