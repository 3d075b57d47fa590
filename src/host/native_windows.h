#pragma once

#include <windows.h>

#include <array>
#include <functional>
#include <map>
#include <optional>
#include <utility>

#include "base/text.h"

// What the Windows files of this layer share. No other layer includes it.
namespace stackmend {

class Handle {
 public:
  Handle() = default;
  explicit Handle(HANDLE handle) : m_handle(handle == INVALID_HANDLE_VALUE ? nullptr : handle) {}
  Handle(Handle&& other) noexcept : m_handle(other.release()) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(m_handle, other.m_handle);
    return *this;
  }
  ~Handle() { close(); }

  explicit operator bool() const { return m_handle != nullptr; }
  HANDLE get() const { return m_handle; }
  HANDLE release() { return std::exchange(m_handle, nullptr); }
  void close() {
    if (m_handle != nullptr) ::CloseHandle(release());
  }

 private:
  HANDLE m_handle = nullptr;
};

std::wstring widen(std::string_view text);
std::string narrow(std::wstring_view text);
// Variables are named without regard to case.
std::string upper(std::string_view name);
// Empty if it is not set.
std::string own_variable(const wchar_t* name);
// In the user's language.
std::string error_text(DWORD error);

// For the calls on files, with the prefix that lifts the limit of 260 characters. A path from the root with
// no drive is on the drive that holds Windows.
std::wstring wide_path(const std::string& path);
// Others may go on reading, writing, renaming and deleting it. Directories can be opened too.
Handle open_path(const std::string& path, DWORD access, DWORD disposition = OPEN_EXISTING, DWORD flags = 0);
// Of a symbolic link or a junction.
std::optional<std::string> reparse_target(const std::string& path);
// Without "." and "..". False, with the error left set, if the directory cannot be listed.
bool for_each_entry(const std::string& directory, const std::function<void(const WIN32_FIND_DATAW&)>& visit);

// 0 at the end, and nothing on an error.
std::optional<size_t> read_handle(HANDLE handle, char* buffer, size_t size);
bool write_handle(HANDLE handle, std::string_view bytes);
bool is_console(HANDLE handle);
// UTF-8 is shown as such on a console, whatever its code page.
bool write_stream(HANDLE handle, std::string_view bytes);
// A piece of standard input, as UTF-8 where it is typed. Empty at the end.
std::string read_typed(size_t most);

// The variables as the process got them, by their names in upper case: the name's spelling, and the value.
const std::map<std::string, std::pair<std::string, std::string>>& native_variables();

}  // namespace stackmend
