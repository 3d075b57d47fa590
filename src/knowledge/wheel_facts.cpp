#include "knowledge/wheel_facts.h"

#include "knowledge/knowledge.h"
#include "knowledge/patterns.h"

namespace stackmend {
namespace {

const WheelFacts& wheel_facts() {
  static const auto facts = Fields::decode<WheelFacts>(knowledge().facts("wheel_libraries"));
  return facts;
}

}  // namespace

bool is_linux_runtime(std::string_view library) {
  return matches_any(wheel_facts().of_linux.runtime, library);
}

bool is_part_of_linux(std::string_view library) {
  return is_linux_runtime(library) || matches_any(wheel_facts().of_linux.others, lower(library));
}

bool may_be_underlinked(std::string_view symbol) {
  const bool has_suffix = symbol.ends_with('f') || symbol.ends_with('l');
  return matches_any(wheel_facts().of_linux.underlinked, symbol) ||
         matches_any(wheel_facts().of_linux.mathematics, symbol) ||
         (has_suffix && matches_any(wheel_facts().of_linux.mathematics, symbol.substr(0, symbol.size() - 1)));
}

std::vector<const WheelSupplier*> suppliers_of(std::string_view library) {
  std::vector<const WheelSupplier*> rows;
  for (const WheelSupplier& row : wheel_facts().suppliers) {
    if (matches_any(row.libraries, lower(library))) rows.push_back(&row);
  }
  return rows;
}

}  // namespace stackmend
