#pragma once

#include <map>

#include "repair/file_list.h"

// What an environment holds. Paths are from its directory on, and links are never followed.
namespace stackmend {

// Every path in the scope with its facts as `before`, a directory ahead of its contents.
FileRows take_inventory(const std::string& environment, const Strings& scope);
// The same for what one directory holds.
FileRows inventory_below(const std::string& environment, const std::string& directory);
// The paths that are no longer as `inventory` has them, with the present facts as `after`.
FileRows differences_from(const FileRows& inventory, const std::string& environment, const Strings& scope);

// What lies behind a link is absent from the environment.
class PresentFiles {
 public:
  explicit PresentFiles(std::string environment) : m_environment(std::move(environment)) {}

  std::string whole(std::string_view path) const;
  FileFacts facts(const std::string& path);
  Strings names(const std::string& directory);

 private:
  bool is_directory(const std::string& path);

  std::string m_environment;
  std::map<std::string, bool> m_is_directory;
};

// Empty at the top.
std::string directory_above(std::string_view path);
bool is_cached_bytecode(std::string_view path);
// Equal as far as a copy of the file would be.
bool looks_the_same(const FileFacts& left, const FileFacts& right);
// Whether nothing has been written to the path, or put in its place.
bool is_untouched(const FileFacts& before, const FileFacts& now);
uint32_t checksum_of(const std::string& path);

}  // namespace stackmend
