#pragma once

#include "base/text.h"

// When stackmend itself runs on Windows, its paths keep their drive and still start with a slash, so that all
// code can treat them as it does Unix's: "/C:/Users/me", and "/UNC:/server/share" for "\\server\share". Text
// loses that slash as it leaves the process.
namespace stackmend {

// For the whole process. It is set once, before any thread starts.
void set_paths_have_drives(bool have);
bool paths_have_drives();

// "C:", "C:\x" or "C:/x"
bool starts_with_drive(std::string_view path);
// The "/C:" or "/UNC:" that a path starts with, or nothing.
std::string_view drive_part(std::string_view path);
// From any of Windows' spellings. A relative path only gets forward slashes.
std::string to_drive_path(std::string_view native);
// "C:\Users\me"
std::string to_native_path(std::string_view path);
// "C:/Users/me" for each such path in a text. A file: URL keeps its slash.
std::string with_plain_drives(std::string_view text);

// The entries of a list such as PATH, as this process's own system separates them. Empty ones are kept.
Strings split_directory_list(std::string_view value);
std::string join_directory_list(const Strings& directories);

}  // namespace stackmend
