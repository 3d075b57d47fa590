#pragma once

#include <span>
#include <string_view>

namespace stackmend {

struct EmbeddedFile {
  std::string_view name;  // the path under data/
  std::string_view contents;
};

// Sorted by name. cmake/embed.cmake generates the definition.
std::span<const EmbeddedFile> embedded_files();
// Those of data/history, which are large and change seldom.
std::span<const EmbeddedFile> embedded_history();
// Throws std::logic_error if there is no such file.
std::string_view embedded_file(std::string_view name, std::span<const EmbeddedFile> files = embedded_files());

}  // namespace stackmend
