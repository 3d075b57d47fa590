#pragma once

#include <map>
#include <string>
#include <string_view>

// What stackmend's own process knows about its surroundings.
namespace stackmend {

enum class Stream { output, error };

struct Terminal {
  bool colour = false;
  size_t columns = 0;  // 0 where the stream is no terminal
};

std::map<std::string, std::string> process_variables();
// Empty if the folder has been deleted.
std::string process_working_folder();
std::string process_executable();
// As `uname -m` spells it.
std::string host_architecture();
// The x86-64 feature level, 1 to 4, that decides glibc's `glibc-hwcaps` folders.
int host_cpu_level();

// Honours NO_COLOR, FORCE_COLOR and TERM=dumb.
Terminal terminal_of(Stream stream);
void write_to(Stream stream, std::string_view text);

}  // namespace stackmend
