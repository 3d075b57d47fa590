#pragma once

#include <string>

namespace stackmend {

// An exclusive lock that the system releases when its last holder ends, however that comes about.
class FileLock {
 public:
  enum class Holders { this_process, with_children };

  // Makes the file if it is not there. Throws FileError.
  FileLock(const std::string& path, Holders holders);
  FileLock(const FileLock&) = delete;
  ~FileLock();

  bool try_take() const;
  // Also for the children that are still alive.
  void release() const;

 private:
  int m_handle;
};

}  // namespace stackmend
