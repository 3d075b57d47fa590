#include "base/drive_path.h"
#include "base/format.h"
#include "base/path.h"
#include "host/child_process.h"
#include "host/native_windows.h"

namespace stackmend {

std::optional<std::string> find_program(const std::string& name, std::string_view search_path) {
  const Strings endings = {".com", ".exe", ".bat", ".cmd"};
  const bool has_ending =
      std::any_of(endings.begin(), endings.end(), [&](auto& each) { return lower(name).ends_with(each); });
  const std::string program = to_drive_path(name);
  for (const std::string_view entry : split(contains(program, "/") ? "." : search_path, ';')) {
    if (entry.empty()) continue;
    const std::string directory = entry == "." ? "" : to_drive_path(replace_all(entry, "\"", ""));
    for (const std::string& ending : has_ending ? Strings{""} : endings) {
      std::string path = join_path(directory, program + ending);
      // Not opened, which an alias of a Store app would refuse.
      const DWORD attributes = ::GetFileAttributesW(wide_path(path).c_str());
      if (attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_DIRECTORY) == 0) return path;
    }
  }
  return std::nullopt;
}

// The number is an NTSTATUS, which gets the name of the signal for the same event.
std::string signal_name(int number) {
  static constexpr std::pair<DWORD, const char*> k_names[] = {
      {0xC0000005, "SIGSEGV"}, {0xC00000FD, "SIGSEGV"}, {0xC0000006, "SIGBUS"},
      {0xC000001D, "SIGILL"},  {0xC0000094, "SIGFPE"},  {0xC0000374, "SIGABRT"},
      {0xC0000409, "SIGABRT"}, {0x80000003, "SIGTRAP"}, {0xC000013A, "SIGINT"}};
  for (const auto& [known, name] : k_names) {
    if (known == static_cast<DWORD>(number)) return name;
  }
  return compose("exception {:#x}", static_cast<DWORD>(number));
}

}  // namespace stackmend
