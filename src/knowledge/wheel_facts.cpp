#include "knowledge/wheel_facts.h"

#include "knowledge/knowledge.h"
#include "knowledge/patterns.h"

namespace stackmend {
namespace {

const Table& wheel_facts() {
  static const Table& table = knowledge().facts("wheel_libraries");
  return table;
}

bool is_in_linux_list(std::string_view list, std::string_view name) {
  return matches_any(wheel_facts().rows("linux").front().list(list), name);
}

}  // namespace

bool is_linux_runtime(std::string_view library) { return is_in_linux_list("runtime", library); }

bool is_part_of_linux(std::string_view library) {
  return is_linux_runtime(library) || is_in_linux_list("others", lower(library));
}

bool may_be_underlinked(std::string_view symbol) {
  const bool has_suffix = symbol.ends_with('f') || symbol.ends_with('l');
  return is_in_linux_list("underlinked", symbol) || is_in_linux_list("mathematics", symbol) ||
         (has_suffix && is_in_linux_list("mathematics", symbol.substr(0, symbol.size() - 1)));
}

std::vector<const Table*> suppliers_of(std::string_view library) {
  std::vector<const Table*> rows;
  for (const Table& row : wheel_facts().rows("supplier")) {
    if (matches_any(row.list("libraries"), lower(library))) rows.push_back(&row);
  }
  return rows;
}

}  // namespace stackmend
