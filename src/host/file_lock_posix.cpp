#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "base/format.h"
#include "host/file_change.h"
#include "host/file_lock.h"

namespace stackmend {

FileLock::FileLock(const std::string& path) {
  const int flags = O_NOFOLLOW | O_CLOEXEC;
  // NFS locks only what is open for writing.
  m_handle = ::open(path.c_str(), O_RDWR | O_CREAT | flags, 0666);
  const int error = errno;
  if (m_handle < 0) m_handle = ::open(path.c_str(), O_RDONLY | flags);
  if (m_handle < 0) throw FileError(compose("cannot lock {}: {}", path, std::strerror(error)));
}

FileLock::~FileLock() { ::close(m_handle); }

// A file system without locks, as some clusters mount it, must not bar every repair.
bool FileLock::try_take() const { return ::flock(m_handle, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK; }

void FileLock::share_with_children(bool is_shared) const {
  ::fcntl(m_handle, F_SETFD, is_shared ? 0 : FD_CLOEXEC);
}

void FileLock::release() const { ::flock(m_handle, LOCK_UN); }

}  // namespace stackmend
