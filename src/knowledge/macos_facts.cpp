#include "knowledge/macos_facts.h"

#include "base/path.h"
#include "knowledge/knowledge.h"
#include "knowledge/patterns.h"

namespace stackmend {

const Table& macos_facts() {
  static const Table& table = knowledge().facts("macos");
  return table;
}

bool is_in_macos_directories(std::string_view list, std::string_view path) {
  const Strings& directories = macos_facts().list(list);
  return std::any_of(directories.begin(), directories.end(),
                     [&](const auto& each) { return is_inside(path, each); });
}

bool comes_with_macos(std::string_view name) {
  return matches_any(macos_facts().list("system_libraries"), name);
}

const Table* macos_library_supplier(std::string_view name) {
  for (const Table& row : macos_facts().rows("library")) {
    if (matches_any(row.list("names"), name)) return &row;
  }
  return nullptr;
}

}  // namespace stackmend
