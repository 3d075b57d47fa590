#include "knowledge/macos_facts.h"

#include "base/path.h"
#include "knowledge/knowledge.h"
#include "knowledge/patterns.h"

namespace stackmend {

const MacosFacts& macos_facts() {
  static const auto facts = Fields::decode<MacosFacts>(knowledge().facts("macos"));
  return facts;
}

bool is_inside_any(std::string_view path, const Strings& directories) {
  return std::ranges::any_of(directories, [&](const std::string& each) { return is_inside(path, each); });
}

bool comes_with_macos(std::string_view name) { return matches_any(macos_facts().system_libraries, name); }

const MacosSupplier* macos_library_supplier(std::string_view name) {
  return row_for_library(macos_facts().suppliers, name);
}

}  // namespace stackmend
