#pragma once

#include "base/os.h"
#include "base/version.h"

namespace stackmend {

// An operating system on a CPU: that of a machine, of a plan, or of a wheel's tag. In a tag the versions are
// the oldest that will do. A version that is absent is not known, and limits nothing.
struct Platform {
  Os os = Os::linux;
  // As normal_architecture spells it. A tag may also say "universal2" or "intel".
  std::string architecture = "x86_64";
  std::optional<Version> os_version;  // of macOS
  std::optional<Version> libc_version;
  bool is_musl = false;

  // The version that a wheel's tag bounds.
  const std::optional<Version>& tag_version() const { return os == Os::linux ? libc_version : os_version; }
  bool is_apple_silicon() const { return os == Os::macos && architecture == "aarch64"; }

  // As --arch, the tables and snapshots spell them: "arm64" and "macos-arm64".
  std::string architecture_key() const { return architecture == "aarch64" ? "arm64" : architecture; }
  std::string platform_key() const { return std::string(key_of(os)) + "-" + architecture_key(); }
};

}  // namespace stackmend
