#pragma once

#include "base/file_view.h"
#include "base/memo.h"

// Windows' paths in a view that has one root, forward slashes and, on Linux, names that differ by case.
namespace stackmend {

bool equal_without_case(std::string_view left, std::string_view right);

// "/Users/me" for "C:\Users\me" or "\\?\C:\Users\me": whichever drive it names is taken to be the view,
// unless stackmend itself runs on Windows (base/drive_path.h).
std::string from_windows_path(std::string_view path);
// The directories of PATH or PYTHONPATH. A value from a Unix shell, with colons, is read too.
Strings split_windows_list(std::string_view value);

// Finds files as Windows does. It keeps the directories that it has listed, and threads may share it.
class CaseBlindFinder {
 public:
  explicit CaseBlindFinder(const FileView& files) : m_files(files) {}

  // The path as the disk spells it. From the first part that does not exist, it stays as given.
  std::string spelling(std::string_view path) const;
  // The same for one entry of a directory that is spelt right; empty if there is none.
  std::string find_in(const std::string& directory, std::string_view name) const;

 private:
  const FileView& m_files;
  // By directory: each name in lower case, with its spellings.
  Memo<std::unordered_multimap<std::string, std::string>> m_names;
};

}  // namespace stackmend
