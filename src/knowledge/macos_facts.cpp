#include "knowledge/macos_facts.h"

#include "base/path.h"

namespace stackmend {
namespace {

bool is_among_macos_names(const Strings& patterns, std::string_view name) {
  return std::any_of(patterns.begin(), patterns.end(),
                     [&](const auto& each) { return matches_glob(each, name); });
}

}  // namespace

const Table& macos_facts() {
  static const Table& table = embedded_table("macos.toml");
  return table;
}

bool is_in_macos_folders(std::string_view list, std::string_view path) {
  const Strings& folders = macos_facts().list(list);
  return std::any_of(folders.begin(), folders.end(), [&](const auto& each) { return is_inside(path, each); });
}

bool comes_with_macos(std::string_view name) {
  return is_among_macos_names(macos_facts().list("system_libraries"), name);
}

const Table* macos_library_supplier(std::string_view name) {
  for (const Table& row : macos_facts().rows("library")) {
    if (is_among_macos_names(row.list("names"), name)) return &row;
  }
  return nullptr;
}

}  // namespace stackmend
