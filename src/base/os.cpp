#include "base/os.h"

#include "base/path.h"
#include "base/text.h"

namespace stackmend {

std::string_view label_of(Os os) { return os == Os::linux ? "Linux" : os == Os::macos ? "macOS" : "Windows"; }

std::string_view key_of(Os os) { return os == Os::linux ? "linux" : os == Os::macos ? "macos" : "windows"; }

std::optional<Os> parse_os(std::string_view text) {
  const std::string name = lower(text);
  if (name == "linux") return Os::linux;
  if (is_one_of(name, {"macos", "darwin", "osx"})) return Os::macos;
  if (is_one_of(name, {"windows", "win32"})) return Os::windows;
  return std::nullopt;
}

std::string normal_architecture(std::string_view text) {
  std::string name = lower(text);
  if (is_one_of(name, {"amd64", "x64"})) return "x86_64";
  if (is_one_of(name, {"x86", "i386", "win32"})) return "i686";
  return name == "arm64" ? "aarch64" : name;
}

std::string machine_name(Os os, std::string_view architecture) {
  if (os != Os::linux && architecture == "aarch64") return os == Os::macos ? "arm64" : "ARM64";
  // A 32-bit Python reports the machine's CPU, and not its own.
  return os == Os::windows ? "AMD64" : std::string(architecture);
}

std::string_view framework_part(std::string_view path) {
  const size_t end = path.rfind(".framework/");
  if (end == std::string_view::npos || file_name(path.substr(0, end)) != file_name(path)) return "";
  return path.substr(end - file_name(path).size());
}

bool is_library_name(std::string_view path, Os os) {
  if (os == Os::linux) return is_shared_library_name(path);
  if (file_name(path).starts_with("._")) return false;
  if (os == Os::macos && (path.ends_with(".dylib") || !framework_part(path).empty())) return true;
  if (os != Os::windows) return is_shared_library_name(path);
  return path.size() > 4 && path[path.size() - 4] == '.' &&
         is_one_of(lower(path.substr(path.size() - 3)), {"dll", "pyd"});
}

}  // namespace stackmend
