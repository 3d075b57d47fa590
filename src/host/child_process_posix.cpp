#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

#include "base/format.h"
#include "base/path.h"
#include "host/child_process.h"

namespace stackmend {

std::optional<std::string> find_program(const std::string& name, std::string_view search_path) {
  if (contains(name, "/")) return name;
  for (const std::string_view directory : split(search_path, ':')) {
    const std::string path = join_path(directory.empty() ? "." : directory, name);
    struct stat status {};
    if (::stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) && ::access(path.c_str(), X_OK) == 0) {
      return path;
    }
  }
  return std::nullopt;
}

std::string signal_name(int number) {
  static constexpr std::pair<int, const char*> k_names[] = {
      {SIGHUP, "SIGHUP"},   {SIGINT, "SIGINT"},   {SIGQUIT, "SIGQUIT"}, {SIGILL, "SIGILL"},
      {SIGTRAP, "SIGTRAP"}, {SIGABRT, "SIGABRT"}, {SIGBUS, "SIGBUS"},   {SIGFPE, "SIGFPE"},
      {SIGKILL, "SIGKILL"}, {SIGSEGV, "SIGSEGV"}, {SIGPIPE, "SIGPIPE"}, {SIGTERM, "SIGTERM"}};
  for (const auto& [known, name] : k_names) {
    if (known == number) return name;
  }
  return compose("signal {}", number);
}

}  // namespace stackmend
