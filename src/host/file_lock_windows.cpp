#include "base/format.h"
#include "host/file_change.h"
#include "host/file_lock.h"
#include "host/native_windows.h"

namespace stackmend {
namespace {

// Beyond the file's end, since a locked byte cannot even be read.
OVERLAPPED locked_place() {
  OVERLAPPED place{};
  place.OffsetHigh = 1;
  return place;
}

}  // namespace

FileLock::FileLock(const std::string& path) {
  Handle file = open_path(path, GENERIC_READ, OPEN_ALWAYS);
  if (!file) throw FileError(compose("cannot lock {}: {}", path, error_text(::GetLastError())));
  m_handle = HandleToLong(file.release());
}

FileLock::~FileLock() {
  release();
  ::CloseHandle(LongToHandle(m_handle));
}

bool FileLock::try_take() const {
  // Taking it a second time would fail.
  release();
  OVERLAPPED place = locked_place();
  return ::LockFileEx(LongToHandle(m_handle), LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0,
                      &place) != 0 ||
         ::GetLastError() != ERROR_LOCK_VIOLATION;
}

// A child needs no share in the lock, because it ends with this process.
void FileLock::share_with_children(bool) const {}

void FileLock::release() const {
  OVERLAPPED place = locked_place();
  ::UnlockFileEx(LongToHandle(m_handle), 0, 1, 0, &place);
}

}  // namespace stackmend
