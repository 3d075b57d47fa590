#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>

#include "base/format.h"
#include "base/path.h"
#include "base/task_queue.h"
#include "host/file_attributes.h"
#include "host/file_change.h"
#include "host/spawn_posix.h"

namespace stackmend {
namespace {

constexpr int64_t k_nanoseconds_a_second = 1'000'000'000;

[[noreturn]] void fail_to(std::string_view operation, const std::string& path) {
  throw FileError(compose("cannot {} {}: {}", operation, path, std::strerror(errno)));
}

// Of the last access, write and change of status.
std::array<timespec, 3> times_of(const struct stat& status) {
#ifdef __APPLE__
  return {status.st_atimespec, status.st_mtimespec, status.st_ctimespec};
#else
  return {status.st_atim, status.st_mtim, status.st_ctim};
#endif
}

int64_t nanoseconds_of(const timespec& time) { return time.tv_sec * k_nanoseconds_a_second + time.tv_nsec; }

// A file beside its destination, which takes the destination's name only once it is whole.
class DraftFile {
 public:
  DraftFile(const std::string& destination, std::string_view name)
      : m_destination(destination), m_path(join_path(parent_path(destination), name)) {
    ::unlink(m_path.c_str());
    m_file = Descriptor(::open(m_path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
    if (m_file.get() < 0) fail_to("write", m_destination);
  }
  ~DraftFile() {
    if (m_file.get() >= 0) ::unlink(m_path.c_str());
  }

  const std::string& path() const { return m_path; }

  void add(std::string_view bytes) {
    while (!bytes.empty()) {
      const ssize_t count = ::write(m_file.get(), bytes.data(), bytes.size());
      if (count < 0 && errno != EINTR) fail_to("write", m_destination);
      if (count > 0) bytes.remove_prefix(static_cast<size_t>(count));
    }
  }

  void finish(Flush flush = Flush::now) {
    if (flush == Flush::now && ::fsync(m_file.get()) != 0 && errno != EINVAL) fail_to("write", m_destination);
    if (::rename(m_path.c_str(), m_destination.c_str()) != 0) fail_to("replace", m_destination);
    m_file.close();
  }

 private:
  std::string m_destination;
  std::string m_path;
  Descriptor m_file;
};

}  // namespace

FileFacts facts_of(const std::string& path) {
  struct stat status {};
  if (::lstat(path.c_str(), &status) != 0) {
    if (errno == ENOENT || errno == ENOTDIR || errno == EACCES) return {};
    fail_to("examine", path);
  }
  using Kind = FileFacts::Kind;
  FileFacts facts{.kind = S_ISREG(status.st_mode)   ? Kind::file
                          : S_ISDIR(status.st_mode) ? Kind::directory
                          : S_ISLNK(status.st_mode) ? Kind::link
                                                    : Kind::special,
                  .mode = static_cast<uint32_t>(status.st_mode & 07777),
                  .owner = status.st_uid,
                  .group = status.st_gid,
                  .size = static_cast<uint64_t>(status.st_size),
                  .written = nanoseconds_of(times_of(status)[1]),
                  .number = status.st_ino,
                  .touched = nanoseconds_of(times_of(status)[2]),
                  .names = status.st_nlink};
  std::error_code ignored;
  if (facts.kind == Kind::link) facts.link_target = std::filesystem::read_symlink(path, ignored);
  return facts;
}

Strings names_in(const std::string& directory) {
  DIR* const stream = ::opendir(directory.c_str());
  if (stream == nullptr && errno != ENOENT && errno != ENOTDIR && errno != EACCES) fail_to("list", directory);
  if (stream == nullptr) return {};
  Strings names;
  errno = 0;
  while (const dirent* entry = ::readdir(stream)) {
    if (!is_one_of(entry->d_name, {".", ".."})) names.emplace_back(entry->d_name);
    errno = 0;
  }
  const int error = errno;
  ::closedir(stream);
  errno = error;
  if (error != 0) fail_to("list", directory);
  std::sort(names.begin(), names.end());
  return names;
}

bool is_writable(const std::string& path) { return ::access(path.c_str(), W_OK) == 0; }

uint64_t free_bytes(const std::string& directory) {
  struct statvfs system {};
  if (::statvfs(directory.c_str(), &system) != 0 || system.f_blocks == 0) return UINT64_MAX;
  return uint64_t{::geteuid() == 0 ? system.f_bfree : system.f_bavail} * system.f_frsize;
}

void make_directories(const std::string& path) {
  if (::mkdir(path.c_str(), 0777) == 0 || errno == EEXIST) return;
  if (errno != ENOENT || parent_path(path).size() <= 1) fail_to("make the directory", path);
  make_directories(std::string(parent_path(path)));
  if (::mkdir(path.c_str(), 0777) != 0 && errno != EEXIST) fail_to("make the directory", path);
}

void make_symbolic_link(const std::string& target, const std::string& path) {
  if (::symlink(target.c_str(), path.c_str()) != 0) fail_to("make the link", path);
}

bool try_hard_link(const std::string& existing, const std::string& path) {
  return ::link(existing.c_str(), path.c_str()) == 0;
}

std::FILE* open_new_file(const std::string& path) { return std::fopen(path.c_str(), "wbx"); }

void write_whole_file(const std::string& path, std::string_view bytes, uint32_t mode) {
  DraftFile draft(path, unique_draft_name());
  draft.add(bytes);
  ::chmod(draft.path().c_str(), mode);
  draft.finish();
}

void copy_whole_file(const std::string& source, const std::string& path, Flush flush) {
  const Descriptor file(::open(source.c_str(), O_RDONLY | O_NOFOLLOW | O_CLOEXEC));
  struct stat status {};
  if (file.get() < 0 || ::fstat(file.get(), &status) != 0) fail_to("read", source);
  DraftFile draft(path, k_draft_name);
  std::string buffer(size_t{1} << 18, '\0');
  while (const ssize_t count = ::read(file.get(), buffer.data(), buffer.size())) {
    if (count < 0 && errno != EINTR) fail_to("read", source);
    if (count > 0) draft.add({buffer.data(), static_cast<size_t>(count)});
  }
  copy_attributes(source, draft.path());
  set_access(draft.path(), facts_of(source));
  ::utimensat(AT_FDCWD, draft.path().c_str(), times_of(status).data(), 0);
  draft.finish(flush);
}

void move_file(const std::string& source, const std::string& path) {
  if (::rename(source.c_str(), path.c_str()) != 0) {
    if (errno != EXDEV) fail_to("replace", path);
    copy_whole_file(source, path);
  }
  // Also where both were names of one file, for which a rename does nothing.
  remove_file(source);
}

void set_access(const std::string& path, const FileFacts& like) {
  [[maybe_unused]] const int owned = ::lchown(path.c_str(), like.owner, like.group);
  // Some file systems have no modes.
  if (like.kind != FileFacts::Kind::link) ::chmod(path.c_str(), like.mode);
}

void remove_file(const std::string& path) {
  if (::unlink(path.c_str()) != 0 && errno != ENOENT) fail_to("remove", path);
}

bool remove_if_empty(const std::string& directory) { return ::rmdir(directory.c_str()) == 0; }

void remove_tree(const std::string& path) {
  std::error_code ignored;
  std::filesystem::remove_all(path, ignored);
}

void touch_file(const std::string& path) { ::utimensat(AT_FDCWD, path.c_str(), nullptr, 0); }

void flush_directory(const std::string& directory) {
  const Descriptor opened(::open(directory.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (opened.get() >= 0) ::fsync(opened.get());
}

// By then the system has written most of them, and a flush of the whole disk would wait for other programs.
void flush_copies_in(const std::string& directory) {
  const Strings names = names_in(directory);
  parallel_for(names.size(), [&](size_t i) {
    const Descriptor file(::open(join_path(directory, names[i]).c_str(), O_RDONLY | O_NOFOLLOW | O_CLOEXEC));
    if (file.get() >= 0) ::fsync(file.get());
  });
  flush_directory(directory);
}

}  // namespace stackmend
