#include "host/native_windows.h"

#include <winioctl.h>

#include <cstring>

#include "base/drive_path.h"
#include "base/format.h"
#include "base/path.h"
#include "host/this_process.h"

namespace stackmend {

std::wstring widen(std::string_view text) {
  std::wstring wide(text.size(), L'\0');
  const int size = static_cast<int>(text.size());
  wide.resize(static_cast<size_t>(::MultiByteToWideChar(CP_UTF8, 0, text.data(), size, wide.data(), size)));
  return wide;
}

std::string narrow(std::wstring_view text) {
  std::string bytes(text.size() * 3, '\0');
  bytes.resize(static_cast<size_t>(::WideCharToMultiByte(CP_UTF8, 0, text.data(),
                                                         static_cast<int>(text.size()), bytes.data(),
                                                         static_cast<int>(bytes.size()), nullptr, nullptr)));
  return bytes;
}

std::string upper(std::string_view name) {
  std::string capitals;
  for (const char c : name) capitals += is_letter(c) ? static_cast<char>(c & ~0x20) : c;
  return capitals;
}

std::string own_variable(const wchar_t* name) {
  std::wstring value(::GetEnvironmentVariableW(name, nullptr, 0), L'\0');
  value.resize(::GetEnvironmentVariableW(name, value.data(), static_cast<DWORD>(value.size())));
  return narrow(value);
}

std::string error_text(DWORD error) {
  std::array<wchar_t, 512> text;
  const DWORD length = ::FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, nullptr,
                                        error, 0, text.data(), text.size(), nullptr);
  std::string words(trim(narrow({text.data(), length})));
  if (words.ends_with('.')) words.pop_back();
  return compose("{} (error {})", words, error);
}

std::wstring wide_path(const std::string& path) {
  if (path.empty()) return {};
  static const std::string system_drive = [] {
    std::array<wchar_t, MAX_PATH> directory{};
    ::GetSystemWindowsDirectoryW(directory.data(), directory.size());
    return std::string(drive_part(to_drive_path(narrow(directory.data()))));
  }();
  std::string whole = to_drive_path(path);
  if (!whole.starts_with('/')) whole = process_working_directory() + "/" + whole;
  const std::string drive(drive_part(whole));
  // With the prefix, Windows tidies nothing itself.
  const std::string native =
      to_native_path((drive.empty() ? system_drive : drive) + normal_path("/" + whole.substr(drive.size())));
  return widen(native.starts_with('\\') ? R"(\\?\UNC)" + native.substr(1) : R"(\\?\)" + native);
}

Handle open_path(const std::string& path, DWORD access, DWORD disposition, DWORD flags) {
  return Handle(::CreateFileW(wide_path(path).c_str(), access,
                              FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr, disposition,
                              flags | FILE_FLAG_BACKUP_SEMANTICS, nullptr));
}

// REPARSE_DATA_BUFFER: the tag, two sizes, the offset and length of the target and of its display name, for a
// symbolic link 4 bytes of flags, and the names.
std::optional<std::string> reparse_target(const std::string& path) {
  const DWORD attributes = ::GetFileAttributesW(wide_path(path).c_str());
  if (attributes == INVALID_FILE_ATTRIBUTES || (attributes & FILE_ATTRIBUTE_REPARSE_POINT) == 0)
    return std::nullopt;
  const Handle link = open_path(path, 0, OPEN_EXISTING, FILE_FLAG_OPEN_REPARSE_POINT);
  std::wstring data(MAXIMUM_REPARSE_DATA_BUFFER_SIZE / 2, L'\0');
  DWORD size = 0;
  if (::DeviceIoControl(link.get(), FSCTL_GET_REPARSE_POINT, nullptr, 0, data.data(),
                        MAXIMUM_REPARSE_DATA_BUFFER_SIZE, &size, nullptr) == 0)
    return std::nullopt;
  const DWORD tag = data[0] | DWORD{data[1]} << 16;
  const size_t start = (tag == IO_REPARSE_TAG_SYMLINK ? 10 : 8) + size_t{data[4]} / 2;
  if ((tag != IO_REPARSE_TAG_SYMLINK && tag != IO_REPARSE_TAG_MOUNT_POINT) || start > data.size())
    return std::nullopt;
  const std::string target = narrow(data.substr(start, data[5] / 2));
  // A disk that is mounted on a directory has no other path.
  return contains(target, "\\Volume{") ? std::nullopt : std::optional(to_drive_path(target));
}

bool for_each_entry(const std::string& directory, const std::function<void(const WIN32_FIND_DATAW&)>& visit) {
  WIN32_FIND_DATAW entry{};
  const HANDLE search =
      ::FindFirstFileExW(wide_path(directory.empty() ? "" : directory + "/*").c_str(), FindExInfoBasic,
                         &entry, FindExSearchNameMatch, nullptr, FIND_FIRST_EX_LARGE_FETCH);
  // The root of an empty drive has not even the dots.
  if (search == INVALID_HANDLE_VALUE) return ::GetLastError() == ERROR_FILE_NOT_FOUND;
  do {
    const std::wstring_view name = entry.cFileName;
    if (name != L"." && name != L"..") visit(entry);
  } while (::FindNextFileW(search, &entry) != 0);
  const DWORD error = ::GetLastError();
  ::FindClose(search);
  ::SetLastError(error);
  return error == ERROR_NO_MORE_FILES;
}

std::optional<size_t> read_handle(HANDLE handle, char* buffer, size_t size) {
  DWORD count = 0;
  if (::ReadFile(handle, buffer, static_cast<DWORD>(size), &count, nullptr) != 0) return count;
  return ::GetLastError() == ERROR_BROKEN_PIPE ? std::optional<size_t>(0) : std::nullopt;
}

bool write_handle(HANDLE handle, std::string_view bytes) {
  for (DWORD count = 0; !bytes.empty(); bytes.remove_prefix(count)) {
    const auto size = static_cast<DWORD>(std::min<size_t>(bytes.size(), 1 << 24));
    if (::WriteFile(handle, bytes.data(), size, &count, nullptr) == 0) return false;
  }
  return true;
}

bool is_console(HANDLE handle) {
  DWORD mode = 0;
  return ::GetConsoleMode(handle, &mode) != 0;
}

bool write_stream(HANDLE handle, std::string_view bytes) {
  if (!is_console(handle) || ::MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, bytes.data(),
                                                   static_cast<int>(bytes.size()), nullptr, 0) == 0)
    return write_handle(handle, bytes);
  const std::wstring text = widen(bytes);
  DWORD count = 0;
  return ::WriteConsoleW(handle, text.data(), static_cast<DWORD>(text.size()), &count, nullptr) != 0;
}

std::string read_typed(size_t most) {
  const HANDLE input = ::GetStdHandle(STD_INPUT_HANDLE);
  if (!is_console(input)) {
    std::string bytes(most, '\0');
    return bytes.substr(0, read_handle(input, bytes.data(), most).value_or(0));
  }
  std::wstring line(4096, L'\0');
  DWORD count = 0;
  ::ReadConsoleW(input, line.data(), static_cast<DWORD>(line.size()), &count, nullptr);
  constexpr wchar_t k_control_z = 0x1a;
  return line[0] == k_control_z ? "" : narrow(line.substr(0, count));
}

const std::map<std::string, std::pair<std::string, std::string>>& native_variables() {
  static const auto variables = [] {
    std::map<std::string, std::pair<std::string, std::string>> all;
    wchar_t* const block = ::GetEnvironmentStringsW();
    for (const wchar_t* entry = block; *entry != 0; entry += std::wcslen(entry) + 1) {
      const std::string text = narrow(entry);
      const std::string_view name = before(text, "=");
      // cmd keeps each drive's working directory under a name that starts with "=".
      if (!name.empty()) all.try_emplace(upper(name), name, after(text, "="));
    }
    ::FreeEnvironmentStringsW(block);
    return all;
  }();
  return variables;
}

}  // namespace stackmend
