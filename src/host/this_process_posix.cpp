#include <sys/ioctl.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>

#include "base/text.h"
#include "host/disk_view.h"
#include "host/this_process.h"

namespace stackmend {
namespace {

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace

std::map<std::string, std::string> process_variables() {
  std::map<std::string, std::string> variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    variables.emplace(before(*entry, "="), after(*entry, "="));
  }
  return variables;
}

std::string process_working_folder() {
  std::array<char, 4096> path;
  return ::getcwd(path.data(), path.size()) != nullptr ? path.data() : "";
}

std::string process_executable() { return DiskView().link_target("/proc/self/exe").value_or(""); }

std::string host_architecture() {
  utsname names{};
  ::uname(&names);
  return names.machine;
}

int host_cpu_level() {
#if defined(__x86_64__)
  if (!__builtin_cpu_supports("sse4.2") || !__builtin_cpu_supports("popcnt")) return 1;
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return 2;
  return __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") ? 4 : 3;
#else
  return 1;
#endif
}

Terminal terminal_of(Stream stream) {
  const int descriptor = stream == Stream::output ? STDOUT_FILENO : STDERR_FILENO;
  const bool is_terminal = ::isatty(descriptor) != 0;
  const bool wants_colour = (is_terminal && variable("TERM") != "dumb") || !variable("FORCE_COLOR").empty();
  winsize size{};
  if (is_terminal) ::ioctl(descriptor, TIOCGWINSZ, &size);
  return {.colour = wants_colour && variable("NO_COLOR").empty(), .columns = size.ws_col};
}

void write_to(Stream stream, std::string_view text) {
  std::FILE* file = stream == Stream::output ? stdout : stderr;
  std::fwrite(text.data(), 1, text.size(), file);
  std::fflush(file);
}

}  // namespace stackmend
