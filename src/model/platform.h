#pragma once

#include "base/os.h"
#include "base/version.h"

namespace stackmend {

// What --os, --os-version, --arch and --python say. What they leave empty is read from the target's files.
struct GivenPlatform {
  std::optional<Os> os;
  std::optional<Version> os_version;
  std::string architecture;
  std::optional<Version> python;
};

}  // namespace stackmend
