#include <sys/ioctl.h>
#include <unistd.h>
#ifdef __APPLE__
#include <crt_externs.h>
#include <mach-o/dyld.h>
#endif
#ifdef __linux__
#include <sched.h>
#endif

#include <array>
#include <cstdio>
#include <cstdlib>

#include "base/other_core.h"
#include "base/path.h"
#include "host/disk_view.h"
#include "host/this_process.h"

namespace stackmend {
namespace {

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

#ifdef __linux__
void leave_core(int core) {
  cpu_set_t allowed;
  if (core < 0 || core != ::sched_getcpu() || ::sched_getaffinity(0, sizeof allowed, &allowed) != 0) return;
  cpu_set_t others = allowed;
  CPU_CLR(core, &others);
  if (::sched_setaffinity(0, sizeof others, &others) == 0) ::sched_setaffinity(0, sizeof allowed, &allowed);
}
#endif

}  // namespace

void prepare_process() {
#ifdef __linux__
  core_control = {::sched_getcpu, leave_core};
#endif
}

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
