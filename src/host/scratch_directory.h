#pragma once

#include <string>
#include <string_view>

namespace stackmend {

// A private directory under TMPDIR, removed with all that it holds.
class ScratchDirectory {
 public:
  ScratchDirectory();
  ScratchDirectory(const ScratchDirectory&) = delete;
  ~ScratchDirectory();

  // Empty if it could not be made, as on a full disk.
  const std::string& path() const { return m_path; }
  bool write(const std::string& name, std::string_view contents) const;

 private:
  std::string m_path;
};

}  // namespace stackmend
