#pragma once

#include <string>

namespace stackmend {

// An exclusive lock that the system releases when its last holder ends, however that comes about.
class FileLock {
 public:
  // Makes the file if it is not there. Throws FileError.
  explicit FileLock(const std::string& path);
  FileLock(const FileLock&) = delete;
  ~FileLock();

  bool try_take() const;
  // The children that are started meanwhile hold the lock too, even after this process has ended.
  void share_with_children(bool is_shared) const;
  // Also for the children that are still alive.
  void release() const;

 private:
  int m_handle;
};

}  // namespace stackmend
