#include <dirent.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/syscall.h>
#endif

#include <array>
#include <cerrno>
#include <cstring>

#include "base/byte_source.h"
#include "base/error.h"
#include "base/format.h"
#include "base/path.h"
#include "host/disk_view.h"
#include "host/spawn_posix.h"
#include "host/xattr_posix.h"

namespace stackmend {

// A file as the system calls take it. It may refer to the path that it was made from.
struct HostPlace {
  int directory = AT_FDCWD;
  const char* given = nullptr;
  std::string under_root;

  const char* name() const { return given != nullptr ? given : under_root.c_str(); }
};

namespace {

// No source or metadata file comes near this; a larger one counts as unreadable.
constexpr size_t k_largest_read = size_t{128} << 20;

#ifdef O_PATH
constexpr int k_only_as_a_place = O_DIRECTORY | O_PATH;
#else
constexpr int k_only_as_a_place = O_DIRECTORY;
#endif

// O_NONBLOCK, because opening a named pipe would otherwise wait for a writer. musl's `open` would make a
// second system call.
Descriptor open_to_read(const HostPlace& place, int flags) {
  Descriptor opened(
      ::openat(place.directory, place.name(), flags | O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
  // That says nothing about the file, which must not pass for unreadable.
  if (opened.get() < 0 && (errno == EMFILE || errno == ENFILE))
    throw ResourceError(
        compose("{} cannot be opened: too many files are open; see `ulimit -n`", place.name()));
  return opened;
}

std::optional<size_t> regular_file_size(const Descriptor& file) {
  struct stat info {};
  if (file.get() < 0 || ::fstat(file.get(), &info) != 0 || !S_ISREG(info.st_mode)) return std::nullopt;
  return static_cast<size_t>(info.st_size);
}

bool is_address_space_limited() {
  rlimit limit{};
  return ::getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

FileStatus status_at(const HostPlace& place) {
  struct stat info {};
  int result = ::fstatat(place.directory, place.name(), &info, AT_SYMLINK_NOFOLLOW);
  const bool is_link = result == 0 && S_ISLNK(info.st_mode);
  if (is_link) result = ::fstatat(place.directory, place.name(), &info, 0);
  if (result == 0) {
    const FileKind kind = S_ISREG(info.st_mode)   ? FileKind::file
                          : S_ISDIR(info.st_mode) ? FileKind::directory
                                                  : FileKind::special;
    return {kind, static_cast<uint64_t>(info.st_size), {info.st_dev, info.st_ino}};
  }
  if (errno == ELOOP) return {FileKind::broken_link};
  if (errno != ENOENT && errno != ENOTDIR && errno != ENAMETOOLONG) return {FileKind::unreadable};
  return {is_link ? FileKind::broken_link : FileKind::absent};
}

std::optional<std::string> read_link(const std::string& path) {
  std::array<char, 4096> target;
  const ssize_t length = ::readlink(path.c_str(), target.data(), target.size());
  if (length <= 0) return std::nullopt;
  return std::string(target.data(), static_cast<size_t>(length));
}

class OpenFileSource : public ByteSource {
 public:
  explicit OpenFileSource(const HostPlace& place)
      : m_file(open_to_read(place, 0)), m_size(regular_file_size(m_file)) {}

  bool is_open() const { return m_size.has_value(); }
  uint64_t size() const override { return m_size.value_or(0); }

  MappedFile read(uint64_t offset, uint64_t length, uint64_t) const override {
    std::string bytes(std::min(length, size() - std::min(offset, size())), '\0');
    size_t filled = 0;
    while (filled < bytes.size()) {
      const ssize_t count =
          ::pread(m_file.get(), &bytes[filled], bytes.size() - filled, static_cast<off_t>(offset + filled));
      if (count < 0 && errno == EINTR) continue;
      if (count <= 0) break;
      filled += static_cast<size_t>(count);
    }
    bytes.resize(filled);
    return hold_bytes(std::move(bytes));
  }

 private:
  Descriptor m_file;
  std::optional<size_t> m_size;
};

#ifdef __linux__
// opendir costs one more system call, and musl's readdir one for every 2 kB.
template <typename Visit>
bool for_each_entry(const HostPlace& directory, Visit&& visit) {
  const Descriptor opened = open_to_read(directory, O_DIRECTORY);
  if (opened.get() < 0) return false;
  alignas(uint64_t) std::array<char, 32 << 10> records;
  for (long size = 0; (size = ::syscall(SYS_getdents64, opened.get(), records.data(), records.size())) > 0;) {
    // The kernel's linux_dirent64: 8 i64 place of the next   16 u16 length   18 u8 type   19 name
    int64_t next = 0;
    uint16_t length = 0;
    for (const char* at = records.data(); at < records.data() + size; at += length) {
      std::memcpy(&next, at + 8, sizeof next);
      std::memcpy(&length, at + 16, sizeof length);
      visit(at + 19, static_cast<unsigned char>(at[18]));
    }
    // ext4 marks the end so, which spares the call that would find nothing.
    if (next == INT64_MAX) break;
  }
  return true;
}
#else
template <typename Visit>
bool for_each_entry(const HostPlace& directory, Visit&& visit) {
  const int opened =
      ::openat(directory.directory, directory.name(), O_RDONLY | O_DIRECTORY | O_NONBLOCK | O_CLOEXEC);
  const std::unique_ptr<DIR, int (*)(DIR*)> stream(::fdopendir(opened), ::closedir);
  if (!stream && opened >= 0) ::close(opened);
  if (!stream) return false;
  while (const dirent* entry = ::readdir(stream.get())) visit(entry->d_name, entry->d_type);
  return true;
}
#endif

using RawEntry = std::pair<std::string_view, unsigned char>;

// Sorted, which is cheaper before the names are strings. They last until this thread's next call.
std::optional<std::vector<RawEntry>> raw_entries_of(const HostPlace& directory, std::string_view pattern) {
  thread_local std::string names;
  names.clear();
  size_t count = 0;
  const auto keep = [&](std::string_view name, unsigned char type) {
    if (name == "." || name == ".." || (!pattern.empty() && !is_named_by(pattern, name))) return;
    names.append(1, static_cast<char>(type)).append(name).append(1, '\0');
    ++count;
  };
  if (!for_each_entry(directory, keep)) return std::nullopt;
  std::vector<RawEntry> entries;
  entries.reserve(count);
  for (const char* at = names.data(); entries.size() < count; at += entries.back().first.size() + 2)
    entries.emplace_back(at + 1, *at);
  std::sort(entries.begin(), entries.end());
  return entries;
}

}  // namespace

std::string DiskView::host_path(const std::string& path) const {
  if (m_root.empty()) return path;
  const std::optional<std::string> resolved = resolve_links(path, [this](const std::string& part) {
    return m_links.get(part, [&] { return read_link(m_root + part); });
  });
  return resolved ? m_root + *resolved : "";
}

std::string DiskView::host_path_of_link(const std::string& path) const {
  if (m_root.empty()) return path;
  const std::string directory = host_path(std::string(parent_path(path)));
  return directory.empty() ? "" : join_path(directory, file_name(path));
}

HostPlace DiskView::place_of(const std::string& path) const {
  if (!m_root.empty()) return {.under_root = host_path(path)};
  return {.given = path.c_str()};
}

FileStatus DiskView::status(const std::string& path) const {
  const FileStatus result = status_at(place_of(path));
  if (result.kind == FileKind::absent && !m_root.empty() && link_target(path)) return {FileKind::broken_link};
  return result;
}

std::vector<FileStatus> DiskView::statuses(const std::string& directory,
                                           const std::vector<std::string_view>& names) const {
  if (!m_root.empty() || names.size() < 6) return FileView::statuses(directory, names);
  // Asking relative to the open directory spares the kernel the walk along the path for each file.
  const Descriptor opened = open_to_read(place_of(directory), k_only_as_a_place);
  if (opened.get() < 0) return FileView::statuses(directory, names);
  std::vector<FileStatus> result;
  result.reserve(names.size());
  std::string name;
  for (const std::string_view each : names)
    result.push_back(status_at({opened.get(), (name = each).c_str()}));
  return result;
}

std::optional<Listing> DiskView::entries_of(const std::string& directory, std::string_view pattern) const {
  const std::optional<std::vector<RawEntry>> entries = raw_entries_of(place_of(directory), pattern);
  if (!entries) return std::nullopt;
  Listing listing;
  listing.reserve(entries->size());
  for (const auto& [name, type] : *entries) {
    if (type == DT_REG || type == DT_DIR) {
      listing.push_back({std::string(name), type == DT_REG ? FileKind::file : FileKind::directory});
    } else {
      const std::string path = join_path(directory, name);
      listing.push_back({std::string(name), status(path).kind, type == DT_LNK || link_target(path)});
    }
  }
  return listing;
}

std::optional<std::string_view> DiskView::read_into(const std::string& path, std::string& buffer) const {
  const Descriptor opened = open_to_read(place_of(path), 0);
  if (opened.get() < 0) return std::nullopt;
  // Seeking is cheaper than a status. A pipe refuses it, a terminal or /dev/zero has no end to show, and a
  // directory cannot be read. A short read would not do as a sign of the end: network and FUSE mounts give
  // those.
  const off_t end = ::lseek(opened.get(), 0, SEEK_END);
  const std::optional<size_t> size = end > 0 ? static_cast<size_t>(end) : regular_file_size(opened);
  if (!size || *size > k_largest_read) return std::nullopt;
  // Files of /proc and /sys give a size that says nothing about their contents.
  size_t wanted = *size == 0 ? 4096 : *size;
  size_t filled = 0;
  while (filled < wanted) {
    if (buffer.size() < wanted) buffer.resize(wanted);
    const ssize_t count =
        ::pread(opened.get(), buffer.data() + filled, wanted - filled, static_cast<off_t>(filled));
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return std::nullopt;
    if (count == 0) break;
    filled += static_cast<size_t>(count);
    if (*size == 0 && filled == wanted && filled < k_largest_read) wanted *= 2;
  }
  return std::string_view(buffer.data(), filled);
}

std::optional<MappedFile> DiskView::map(const std::string& path) const { return map_start(path, UINT64_MAX); }

std::optional<MappedFile> DiskView::map_start(const std::string& path, uint64_t length) const {
  const Descriptor opened = open_to_read(place_of(path), 0);
  const std::optional<size_t> whole = regular_file_size(opened);
  if (!whole) return std::nullopt;
  const size_t size = length < *whole && is_address_space_limited() ? length : *whole;
  if (size == 0) return MappedFile();
  void* start = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, opened.get(), 0);
  if (start == MAP_FAILED && errno == ENOMEM) {
    throw ResourceError(
        compose("{} MB of {} do not fit into what is left of the address space; see `ulimit -v`",
                (size >> 20) + 1, path));
  }
  // Some FUSE mounts can be read and not mapped.
  if (start == MAP_FAILED) {
    std::optional<std::string> bytes = read(path);
    return bytes ? std::optional(hold_bytes(std::move(*bytes))) : std::nullopt;
  }
  return MappedFile{{static_cast<const char*>(start), size},
                    std::shared_ptr<void>(start, [size](void* at) { ::munmap(at, size); })};
}

std::shared_ptr<const ByteSource> DiskView::open_in_parts(const std::string& path) const {
  const auto source = std::make_shared<OpenFileSource>(place_of(path));
  return source->is_open() ? source : nullptr;
}

std::optional<std::string> DiskView::link_target(const std::string& path) const {
  return read_link(host_path_of_link(path));
}

// A static executable cannot ask the name service, so the group's name comes from /etc/group.
std::optional<DeniedAccess> DiskView::denied_access(const std::string& path) const {
  const std::string file = host_path(path);
  struct stat info {};
  if (::stat(file.c_str(), &info) != 0 || ::access(file.c_str(), R_OK | W_OK) == 0 || errno != EACCES)
    return std::nullopt;
  if ((info.st_mode & S_IRGRP) == 0 || (info.st_mode & S_IWGRP) == 0) return DeniedAccess{};
  const std::string number = std::to_string(info.st_gid);
  const std::string groups = read("/etc/group").value_or("");
  for (const std::string_view line : split_lines(groups)) {
    const std::vector<std::string_view> fields = split(line, ':');
    if (fields.size() > 2 && fields[2] == number) return DeniedAccess{std::string(fields[0])};
  }
  return DeniedAccess{number};
}

std::optional<std::string> DiskView::attribute(const std::string& path, const std::string& name) const {
  std::array<char, 4096> value;
#ifdef __APPLE__
  const ssize_t length = ::getxattr(host_path(path).c_str(), name.c_str(), value.data(), value.size(), 0, 0);
#else
  // Copies from a Mac keep their attributes in Linux's namespace for users.
  const ssize_t length =
      ::getxattr(host_path(path).c_str(), ("user." + name).c_str(), value.data(), value.size());
#endif
  if (length < 0) return std::nullopt;
  return std::string(value.data(), static_cast<size_t>(length));
}

}  // namespace stackmend
