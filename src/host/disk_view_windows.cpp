#include "base/drive_path.h"
#include "base/path.h"
#include "host/disk_view.h"
#include "host/native_windows.h"

namespace stackmend {
namespace {

// No source or metadata file comes near this; a larger one counts as unreadable.
constexpr size_t k_largest_read = size_t{128} << 20;

std::optional<size_t> size_of_file(const Handle& file) {
  FILE_STANDARD_INFO info{};
  if (!file || ::GetFileType(file.get()) != FILE_TYPE_DISK ||
      ::GetFileInformationByHandleEx(file.get(), FileStandardInfo, &info, sizeof info) == 0 ||
      info.Directory != 0)
    return std::nullopt;
  return static_cast<size_t>(info.EndOfFile.QuadPart);
}

}  // namespace

// Another machine's tree is one drive.
std::string DiskView::host_path(const std::string& path) const {
  return m_root.empty() || path.empty() ? path
                                        : m_root + normal_path("/" + path.substr(drive_part(path).size()));
}

std::string DiskView::host_path_of_link(const std::string& path) const { return host_path(path); }

FileStatus DiskView::status(const std::string& path) const {
  const Handle file = open_path(host_path(path), FILE_READ_ATTRIBUTES);
  if (!file) {
    const DWORD error = ::GetLastError();
    // The alias of a Store app, such as the python.exe that only opens the Store.
    if (error == ERROR_CANT_ACCESS_FILE) return {FileKind::special};
    if (error == ERROR_ACCESS_DENIED || error == ERROR_SHARING_VIOLATION) return {FileKind::unreadable};
    return {link_target(path) ? FileKind::broken_link : FileKind::absent};
  }
  BY_HANDLE_FILE_INFORMATION info{};
  if (::GetFileInformationByHandle(file.get(), &info) == 0) return {FileKind::special};
  return {(info.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0 ? FileKind::directory : FileKind::file,
          uint64_t{info.nFileSizeHigh} << 32 | info.nFileSizeLow,
          {info.dwVolumeSerialNumber, uint64_t{info.nFileIndexHigh} << 32 | info.nFileIndexLow}};
}

std::vector<FileStatus> DiskView::statuses(const std::string& directory,
                                           const std::vector<std::string_view>& names) const {
  return FileView::statuses(directory, names);
}

std::optional<Listing> DiskView::entries_of(const std::string& directory, std::string_view pattern) const {
  Listing listing;
  const bool is_listed = for_each_entry(host_path(directory), [&](const WIN32_FIND_DATAW& found) {
    if (!pattern.empty() && !is_named_by(pattern, narrow(found.cFileName))) return;
    const bool is_directory = (found.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0;
    DirectoryEntry& entry = listing.emplace_back(
        DirectoryEntry{narrow(found.cFileName), is_directory ? FileKind::directory : FileKind::file});
    if ((found.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) == 0) return;
    entry.kind = status(join_path(directory, entry.name)).kind;
    entry.is_link = link_target(join_path(directory, entry.name)).has_value();
  });
  if (!is_listed || (listing.empty() && !is_directory(directory))) return std::nullopt;
  std::sort(listing.begin(), listing.end(),
            [](const DirectoryEntry& left, const DirectoryEntry& right) { return left.name < right.name; });
  return listing;
}

std::optional<std::string_view> DiskView::read_into(const std::string& path, std::string& buffer) const {
  const Handle file = open_path(host_path(path), GENERIC_READ);
  const std::optional<size_t> size = size_of_file(file);
  if (!size || *size > k_largest_read) return std::nullopt;
  if (buffer.size() < *size) buffer.resize(*size);
  const std::optional<size_t> count = read_handle(file.get(), buffer.data(), *size);
  if (!count) return std::nullopt;
  return std::string_view(buffer.data(), *count);
}

std::optional<MappedFile> DiskView::map(const std::string& path) const {
  const Handle file = open_path(host_path(path), GENERIC_READ);
  const std::optional<size_t> size = size_of_file(file);
  if (!size) return std::nullopt;
  if (*size == 0) return MappedFile();
  const Handle mapping(::CreateFileMappingW(file.get(), nullptr, PAGE_READONLY, 0, 0, nullptr));
  void* start = mapping ? ::MapViewOfFile(mapping.get(), FILE_MAP_READ, 0, 0, 0) : nullptr;
  if (start == nullptr) return std::nullopt;
  return MappedFile{{static_cast<const char*>(start), *size},
                    std::shared_ptr<void>(start, [](void* at) { ::UnmapViewOfFile(at); })};
}

std::optional<MappedFile> DiskView::map_start(const std::string& path, uint64_t length) const {
  return FileView::map_start(path, length);
}

std::shared_ptr<const ByteSource> DiskView::open_in_parts(const std::string& path) const {
  return FileView::open_in_parts(path);
}

std::optional<std::string> DiskView::link_target(const std::string& path) const {
  return reparse_target(host_path_of_link(path));
}

// NTFS keeps it as a stream of the file.

std::optional<std::string> DiskView::attribute(const std::string& path, const std::string& name) const {
  return read(path + ":" + name);
}

std::optional<DeniedAccess> DiskView::denied_access(const std::string&) const { return std::nullopt; }

}  // namespace stackmend
