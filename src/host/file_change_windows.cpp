#include <fcntl.h>
#include <io.h>

#include "base/drive_path.h"
#include "base/format.h"
#include "base/path.h"
#include "base/windows_path.h"
#include "host/file_change.h"
#include "host/native_windows.h"

namespace stackmend {
namespace {

// Windows counts tenths of microseconds since 1601.
constexpr int64_t k_ticks_before_1970 = 116'444'736'000'000'000;
constexpr uint32_t k_write_bits = 0222;

[[noreturn]] void fail_to(std::string_view operation, const std::string& path) {
  const DWORD error = ::GetLastError();
  const bool may_be_in_use = error == ERROR_ACCESS_DENIED || error == ERROR_SHARING_VIOLATION;
  throw FileError(compose("cannot {} {}: {}{}", operation, path, error_text(error),
                          may_be_in_use ? "; close the programs that use it" : ""));
}

bool is_absence(DWORD error) {
  return error == ERROR_FILE_NOT_FOUND || error == ERROR_PATH_NOT_FOUND || error == ERROR_INVALID_NAME ||
         error == ERROR_DIRECTORY || error == ERROR_DELETE_PENDING;
}

Handle open_itself(const std::string& path, DWORD access) {
  return open_path(path, access, OPEN_EXISTING, FILE_FLAG_OPEN_REPARSE_POINT);
}

void set_read_only(const std::wstring& path, bool is_read_only) {
  const DWORD old = ::GetFileAttributesW(path.c_str());
  if (old == INVALID_FILE_ATTRIBUTES || (old & FILE_ATTRIBUTE_DIRECTORY) != 0) return;
  const DWORD wanted = is_read_only ? old | FILE_ATTRIBUTE_READONLY : old & ~DWORD{FILE_ATTRIBUTE_READONLY};
  if (wanted != old) ::SetFileAttributesW(path.c_str(), wanted);
}

// A virus scanner holds a new file for a moment, and a read-only one can be neither replaced nor deleted.
bool insist(const std::wstring& victim, const std::function<BOOL()>& operation) {
  for (DWORD pause_ms = 1; operation() == 0; pause_ms *= 4) {
    const DWORD error = ::GetLastError();
    if ((error != ERROR_ACCESS_DENIED && error != ERROR_SHARING_VIOLATION) || pause_ms > 1000) return false;
    set_read_only(victim, false);
    ::Sleep(pause_ms);
  }
  return true;
}

bool rename_over(const std::string& source, const std::string& path) {
  const std::wstring destination = wide_path(path);
  return insist(destination, [&] {
    return ::MoveFileExW(wide_path(source).c_str(), destination.c_str(), MOVEFILE_REPLACE_EXISTING);
  });
}

bool try_remove(const std::string& path) {
  const std::wstring wide = wide_path(path);
  const DWORD attributes = ::GetFileAttributesW(wide.c_str());
  if (attributes == INVALID_FILE_ATTRIBUTES) return is_absence(::GetLastError());
  // A link to a directory is one itself.
  if ((attributes & FILE_ATTRIBUTE_DIRECTORY) != 0) return ::RemoveDirectoryW(wide.c_str()) != 0;
  return insist(wide, [&] { return ::DeleteFileW(wide.c_str()); });
}

// `fill` makes a file beside the destination, which takes the destination's name only once it is whole.
void place_whole(const std::string& path, std::string_view draft_name,
                 const std::function<bool(const std::string&)>& fill) {
  const std::string draft = join_path(parent_path(path), draft_name);
  try_remove(draft);
  const bool is_written = fill(draft);
  if (is_written && rename_over(draft, path)) return;
  const DWORD error = ::GetLastError();
  try_remove(draft);
  ::SetLastError(error);
  fail_to(is_written ? "replace" : "write", path);
}

}  // namespace

FileFacts facts_of(const std::string& path) {
  const Handle file = open_itself(path, FILE_READ_ATTRIBUTES);
  if (!file && (is_absence(::GetLastError()) || ::GetLastError() == ERROR_ACCESS_DENIED)) return {};
  BY_HANDLE_FILE_INFORMATION info{};
  FILE_BASIC_INFO times{};
  if (!file || ::GetFileInformationByHandle(file.get(), &info) == 0 ||
      ::GetFileInformationByHandleEx(file.get(), FileBasicInfo, &times, sizeof times) == 0)
    fail_to("examine", path);
  const auto has = [&](DWORD attribute) { return (info.dwFileAttributes & attribute) != 0; };
  const std::optional<std::string> target =
      has(FILE_ATTRIBUTE_REPARSE_POINT) ? reparse_target(path) : std::nullopt;
  using Kind = FileFacts::Kind;
  const Kind kind = target ? Kind::link : has(FILE_ATTRIBUTE_DIRECTORY) ? Kind::directory : Kind::file;
  return {.kind = kind,
          .mode = kind == Kind::file && has(FILE_ATTRIBUTE_READONLY) ? 0444U : 0666U,
          .size = uint64_t{info.nFileSizeHigh} << 32 | info.nFileSizeLow,
          .written = (times.LastWriteTime.QuadPart - k_ticks_before_1970) * 100,
          .number = uint64_t{info.nFileIndexHigh} << 32 | info.nFileIndexLow,
          .link_target = target.value_or(""),
          .touched =
              (std::max(times.ChangeTime.QuadPart, times.LastWriteTime.QuadPart) - k_ticks_before_1970) * 100,
          .names = info.nNumberOfLinks};
}

Strings names_in(const std::string& directory) {
  Strings names;
  if (!for_each_entry(directory,
                      [&](const WIN32_FIND_DATAW& entry) { names.push_back(narrow(entry.cFileName)); }) &&
      !is_absence(::GetLastError()) && ::GetLastError() != ERROR_ACCESS_DENIED)
    fail_to("list", directory);
  std::sort(names.begin(), names.end());
  return names;
}

// For a directory, the same bit is the right to add a file.
bool is_writable(const std::string& path) {
  if (facts_of(path).kind != FileFacts::Kind::directory)
    return static_cast<bool>(open_path(path, FILE_WRITE_DATA));
  return open_path(path, FILE_ADD_FILE) || ::GetLastError() != ERROR_ACCESS_DENIED;
}

uint64_t free_bytes(const std::string& directory) {
  ULARGE_INTEGER room{};
  return ::GetDiskFreeSpaceExW((wide_path(directory) + L'\\').c_str(), &room, nullptr, nullptr) != 0
             ? room.QuadPart
             : UINT64_MAX;
}

void make_directories(const std::string& path) {
  const auto make = [wide = wide_path(path)] {
    return ::GetFileAttributesW(wide.c_str()) != INVALID_FILE_ATTRIBUTES ||
           ::CreateDirectoryW(wide.c_str(), nullptr) != 0 || ::GetLastError() == ERROR_ALREADY_EXISTS;
  };
  if (make()) return;
  if (::GetLastError() != ERROR_PATH_NOT_FOUND || parent_path(path).size() <= 1)
    fail_to("make the directory", path);
  make_directories(std::string(parent_path(path)));
  if (!make()) fail_to("make the directory", path);
}

void make_symbolic_link(const std::string& target, const std::string& path) {
  const bool is_directory = facts_of(join_path(parent_path(path), target)).kind == FileFacts::Kind::directory;
  const DWORD flags =
      SYMBOLIC_LINK_FLAG_ALLOW_UNPRIVILEGED_CREATE | (is_directory ? SYMBOLIC_LINK_FLAG_DIRECTORY : 0);
  if (::CreateSymbolicLinkW(wide_path(path).c_str(), widen(to_native_path(target)).c_str(), flags) == 0)
    fail_to("make the link", path);
}

bool try_hard_link(const std::string& existing, const std::string& path) {
  return ::CreateHardLinkW(wide_path(path).c_str(), wide_path(existing).c_str(), nullptr) != 0;
}

std::FILE* open_new_file(const std::string& path) { return ::_wfopen(wide_path(path).c_str(), L"wbxN"); }

void write_whole_file(const std::string& path, std::string_view bytes, uint32_t mode) {
  place_whole(path, unique_draft_name(), [&](const std::string& draft) {
    const Handle file = open_path(draft, GENERIC_WRITE, CREATE_NEW);
    return file && write_handle(file.get(), bytes) && ::FlushFileBuffers(file.get()) != 0;
  });
  set_access(path, {.mode = mode});
}

void copy_whole_file(const std::string& source, const std::string& path, Flush /*flush*/) {
  FILE_BASIC_INFO original{};
  if (::GetFileInformationByHandleEx(open_itself(source, FILE_READ_ATTRIBUTES).get(), FileBasicInfo,
                                     &original, sizeof original) == 0)
    fail_to("read", source);
  place_whole(path, k_draft_name, [&](const std::string& draft) {
    if (::CopyFileW(wide_path(source).c_str(), wide_path(draft).c_str(), TRUE) == 0) return false;
    set_read_only(wide_path(draft), false);
    const Handle file = open_path(draft, GENERIC_WRITE);
    original.ChangeTime = {};
    return ::FlushFileBuffers(file.get()) != 0 &&
           ::SetFileInformationByHandle(file.get(), FileBasicInfo, &original, sizeof original) != 0;
  });
}

void move_file(const std::string& source, const std::string& path) {
  if (!rename_over(source, path)) {
    if (::GetLastError() != ERROR_NOT_SAME_DEVICE) fail_to("replace", path);
    copy_whole_file(source, path);
  }
  // Also where both were names of one file, for which a rename may do nothing.
  if (!equal_without_case(source, path)) remove_file(source);
}

void set_access(const std::string& path, const FileFacts& like) {
  if (like.kind != FileFacts::Kind::link) set_read_only(wide_path(path), (like.mode & k_write_bits) == 0);
}

void remove_file(const std::string& path) {
  if (!try_remove(path)) fail_to("remove", path);
}

bool remove_if_empty(const std::string& directory) {
  return ::RemoveDirectoryW(wide_path(directory).c_str()) != 0;
}

void remove_tree(const std::string& path) {
  if (try_remove(path) || reparse_target(path)) return;
  Strings names;
  for_each_entry(path, [&](const WIN32_FIND_DATAW& entry) { names.push_back(narrow(entry.cFileName)); });
  for (const std::string& name : names) remove_tree(path + "/" + name);
  if (!names.empty()) try_remove(path);
}

void touch_file(const std::string& path) {
  FILETIME now{};
  ::GetSystemTimeAsFileTime(&now);
  ::SetFileTime(open_path(path, FILE_WRITE_ATTRIBUTES).get(), nullptr, nullptr, &now);
}

void flush_directory(const std::string& directory) {
  ::FlushFileBuffers(open_path(directory, GENERIC_WRITE).get());
}

// Here each copy is flushed as it is made.
void flush_copies_in(const std::string& /*directory*/) {}

}  // namespace stackmend
