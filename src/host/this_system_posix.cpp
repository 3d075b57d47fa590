#include <sys/utsname.h>
#ifdef __APPLE__
#include <sys/sysctl.h>
#endif

#include <array>

#include "host/this_system.h"

namespace stackmend {
namespace {

// The bytes of one of macOS's kernel values.
std::string kernel_value([[maybe_unused]] const char* name) {
#ifdef __APPLE__
  std::array<char, 256> value{};
  size_t size = value.size() - 1;
  if (::sysctlbyname(name, value.data(), &size, nullptr, 0) == 0) return value.data();
#endif
  return "";
}

// Under Rosetta, uname says x86_64.
bool is_apple_silicon() { return kernel_value("hw.optional.arm64") == "\1"; }

}  // namespace

std::string host_architecture() {
  utsname names{};
  ::uname(&names);
  return is_apple_silicon() ? "aarch64" : normal_architecture(names.machine);
}

std::string host_name() {
  utsname names{};
  ::uname(&names);
  return names.nodename;
}

std::vector<DisplayAdapter> display_adapters() {
  if (!is_apple_silicon()) return {};
  return {{.name = kernel_value("machdep.cpu.brand_string"), .vendor = "106b"}};
}

Strings registry_subkeys(const std::string&) { return {}; }

std::string registry_text(const std::string&, const std::string&) { return ""; }

}  // namespace stackmend
