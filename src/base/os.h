#pragma once

#include <optional>
#include <string>
#include <string_view>

// The operating system that a target is for, which need not be the one that stackmend runs on.
namespace stackmend {

enum class Os { linux, macos, windows };

// "Linux", "macOS", "Windows"
std::string_view label_of(Os os);
// As --os spells it: "linux", "macos", "windows". Python's spellings are read too.
std::string_view key_of(Os os);
std::optional<Os> parse_os(std::string_view text);

// Architectures are kept as Linux spells them: "aarch64" for "arm64", "x86_64" for "AMD64".
std::string normal_architecture(std::string_view text);
// The system's own word for one, as `platform.machine()` gives it.
std::string machine_name(Os os, std::string_view architecture);

// "Python.framework/Versions/3.11/Python"; empty unless the path is that of a macOS framework's library.
std::string_view framework_part(std::string_view path);

// Whether that system's shared libraries and extension modules are named so.
bool is_library_name(std::string_view path, Os os);

}  // namespace stackmend
