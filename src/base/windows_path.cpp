#include "base/windows_path.h"

#include "base/drive_path.h"
#include "base/path.h"

namespace stackmend {

bool equal_without_case(std::string_view left, std::string_view right) {
  return std::equal(left.begin(), left.end(), right.begin(), right.end(), [](char one, char other) {
    return one == other || (is_letter(one) && (one ^ 0x20) == other);
  });
}

std::string from_windows_path(std::string_view path) {
  if (paths_have_drives()) return to_drive_path(path);
  if (path.starts_with(R"(\\?\)")) path.remove_prefix(4);
  if (starts_with_drive(path)) path = path.size() == 2 ? "/" : path.substr(2);
  return replace_all(path, "\\", "/");
}

Strings split_windows_list(std::string_view value) {
  Strings directories;
  for (const std::string_view entry :
       split(value, paths_have_drives() || contains(value, ";") || starts_with_drive(value) ? ';' : ':')) {
    if (!entry.empty()) directories.push_back(from_windows_path(replace_all(entry, "\"", "")));
  }
  return directories;
}

std::string CaseBlindFinder::find_in(const std::string& directory, std::string_view name) const {
  const auto& names = m_names.get(directory, [&] {
    std::unordered_multimap<std::string, std::string> all;
    for (const DirectoryEntry& entry : m_files.list(directory).value_or(Listing()))
      all.emplace(lower(entry.name), entry.name);
    return all;
  });
  std::string_view best;
  const auto [first, last] = names.equal_range(lower(name));
  for (auto each = first; each != last && best != name; ++each) best = each->second;
  return best.empty() ? "" : join_path(directory, best);
}

std::string CaseBlindFinder::spelling(std::string_view path) const {
  std::string normal = normal_path(path);
  if (!normal.starts_with('/') || normal == "/" || m_files.status(normal).kind != FileKind::absent)
    return normal;
  const std::string directory = spelling(parent_path(normal));
  const std::string found = find_in(directory, file_name(normal));
  return found.empty() ? join_path(directory, file_name(normal)) : found;
}

}  // namespace stackmend
