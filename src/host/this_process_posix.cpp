#include <sys/ioctl.h>
#include <unistd.h>
#ifdef __APPLE__
#include <crt_externs.h>
#include <mach-o/dyld.h>
#endif

#include <array>
#include <cstdio>
#include <cstdlib>

#include "base/path.h"
#include "host/disk_view.h"
#include "host/this_process.h"

namespace stackmend {
namespace {

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace

void prepare_process() {}

Strings process_arguments(const Strings& given) { return given; }

std::map<std::string, std::string> process_variables() {
#ifdef __APPLE__
  char** const environ = *::_NSGetEnviron();
#endif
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

std::string process_executable() {
#ifdef __APPLE__
  std::array<char, 4096> path;
  uint32_t size = path.size();
  if (::_NSGetExecutablePath(path.data(), &size) != 0) return "";
  return DiskView().real_path(join_path(process_working_folder(), path.data()));
#else
  return DiskView().link_target("/proc/self/exe").value_or("");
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
