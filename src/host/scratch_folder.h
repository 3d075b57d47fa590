#pragma once

#include <string>
#include <string_view>

namespace stackmend {

// A private folder under TMPDIR, removed with all that it holds.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ~ScratchFolder();

  // Empty if it could not be made, as on a full disk.
  const std::string& path() const { return m_path; }
  bool write(const std::string& name, std::string_view contents) const;

 private:
  std::string m_path;
};

}  // namespace stackmend
