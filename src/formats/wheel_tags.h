#pragma once

#include "base/platform.h"
#include "base/text.h"
#include "base/version.h"

// The names of wheels, and which CPython takes them (PEP 425, 427, 600 and 656).
namespace stackmend {

// {name}-{version}[-{build}]-{python}-{abi}-{platform}.whl
struct WheelName {
  std::string name;  // normalised
  std::string version;
  std::string build;
  Strings pythons;    // "cp311", "py3"
  Strings abis;       // "cp311", "abi3", "none"
  Strings platforms;  // "manylinux_2_28_x86_64", "macosx_11_0_arm64", "win_amd64", "any"
};

std::optional<WheelName> parse_wheel_name(std::string_view file_name);

// Nothing for "any", and for a system that is not known.
std::optional<Platform> parse_platform_tag(std::string_view tag);

struct WheelTarget {
  Platform platform;
  std::optional<Version> python;  // without it, any will do
  std::string abi_flags;          // "m", "mu", "t"
};

// Nothing if an installer would refuse the wheel. Of the wheels of one release it takes the highest.
std::optional<long long> wheel_fit(const WheelName& wheel, const WheelTarget& target);

}  // namespace stackmend
