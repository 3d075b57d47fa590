#pragma once

#include <string>
#include <string_view>

// Paths of the examined machine, as text with forward slashes. Nothing here touches a disk.
namespace stackmend {

// An absolute `name` replaces the directory.
std::string join_path(std::string_view directory, std::string_view name);
std::string_view parent_path(std::string_view path);
std::string_view file_name(std::string_view path);
// Removes `.`, `..` and doubled slashes without regard to links.
std::string normal_path(std::string_view path);
bool is_inside(std::string_view path, std::string_view directory);
// The path from `directory` on; unchanged if it lies elsewhere.
std::string_view relative_path(std::string_view path, std::string_view directory);
// Ends in `.so`, or in `.so` and version numbers.
bool is_shared_library_name(std::string_view path);

}  // namespace stackmend
