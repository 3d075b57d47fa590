#include "probe/library_os.h"

#include "base/path.h"
#include "formats/binary_format.h"

namespace stackmend {

std::optional<Os> os_of_libraries(const Machine& machine, const Strings& paths) {
  constexpr size_t k_most_asked = 16;
  constexpr uint64_t k_room_for_headers = 1 << 20;
  std::map<Os, int> votes;
  for (size_t i = 0; i < std::min(paths.size(), k_most_asked); ++i) {
    const std::string& path = paths[i];
    // The name counts too, so that a Mac's file under a Linux library's name is one that does not fit.
    if (path.ends_with(".dylib")) votes[Os::macos] += 3;
    if (is_library_name(path, Os::windows) || lower(path).ends_with(".exe")) votes[Os::windows] += 3;
    if (is_shared_library_name(path)) votes[machine.os == Os::macos ? Os::macos : Os::linux] += 1;
    if (const std::optional<Os> os =
            os_of_binary(machine.files.map_start(path, k_room_for_headers).value_or(MappedFile()).bytes))
      votes[*os] += 2;
  }
  if (votes.empty()) return std::nullopt;
  const auto best = std::max_element(votes.begin(), votes.end(), [](const auto& left, const auto& right) {
    return left.second < right.second;
  });
  return machine.given.os.value_or(best->first);
}

Strings libraries_in(const FileView& files, const std::string& directory) {
  Strings paths;
  for (const DirectoryEntry& entry : files.list(directory).value_or(Listing())) {
    if (is_library_name(entry.name, Os::macos) || is_library_name(entry.name, Os::windows))
      paths.push_back(join_path(directory, entry.name));
  }
  return paths;
}

}  // namespace stackmend
