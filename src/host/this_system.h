#pragma once

#include <optional>

#include "base/os.h"
#include "base/text.h"

// What only the system's own calls tell about the machine that stackmend runs on.
namespace stackmend {

Os host_os();
// As Linux spells it. The machine's own, also where stackmend runs under emulation.
std::string host_architecture();

std::string host_name();

struct DisplayAdapter {
  std::string name;
  std::string vendor;  // PCI's numbers in lower case, as "10de"
  std::string device;
  std::string driver_version;  // Windows' own, as "32.0.15.6094"
};

// Those that are present. None on Linux, where files list them.
std::vector<DisplayAdapter> display_adapters();

// Windows' registry, by keys such as "HKCU\Software". Other systems answer nothing.
Strings registry_subkeys(const std::string& key);
std::string registry_text(const std::string& key, const std::string& value);

}  // namespace stackmend
