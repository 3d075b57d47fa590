#include "base/path.h"

#include "base/drive_path.h"
#include "base/text.h"

namespace stackmend {

std::string join_path(std::string_view directory, std::string_view name) {
  // On Windows a name may come from the user, or from another program.
  if (paths_have_drives() && (contains(name, "\\") || starts_with_drive(name)))
    return join_path(directory, to_drive_path(name));
  if (directory.empty() || name.starts_with('/')) return std::string(name);
  const size_t start = directory.size() + (directory.ends_with('/') || name.empty() ? 0 : 1);
  std::string path(start + name.size(), '/');
  directory.copy(path.data(), directory.size());
  name.copy(path.data() + start, name.size());
  return path;
}

std::string_view parent_path(std::string_view path) {
  const size_t slash = path.rfind('/');
  if (slash == std::string_view::npos) return {};
  return path.substr(0, slash == 0 ? 1 : slash);
}

std::string_view file_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string normal_path(std::string_view path) {
  const bool absolute = path.starts_with('/');
  Strings kept;
  for (const std::string_view part : split(path, '/')) {
    if (part == ".." && !kept.empty() && kept.back() != "..") {
      kept.pop_back();
    } else if (!part.empty() && part != "." && !(part == ".." && absolute)) {
      kept.emplace_back(part);
    }
  }
  if (absolute) return "/" + join(kept, "/");
  return kept.empty() ? "." : join(kept, "/");
}

bool is_inside(std::string_view path, std::string_view directory) {
  return !directory.empty() && path.starts_with(directory) &&
         (path.size() == directory.size() || directory.ends_with('/') || path[directory.size()] == '/');
}

std::string_view relative_path(std::string_view path, std::string_view directory) {
  if (!is_inside(path, directory) || path.size() == directory.size()) return path;
  return path.substr(directory.size() + (directory.ends_with('/') ? 0 : 1));
}

bool is_shared_library_name(std::string_view path) {
  while (!path.empty() && (is_digit(path.back()) || path.back() == '.')) path.remove_suffix(1);
  // `._` starts the name of a Mac's attributes for the library beside it.
  return path.ends_with(".so") && !file_name(path).starts_with("._");
}

}  // namespace stackmend
