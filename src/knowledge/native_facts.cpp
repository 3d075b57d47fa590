#include "knowledge/native_facts.h"

#include "knowledge/knowledge.h"
#include "knowledge/patterns.h"

namespace stackmend {

const NativeFacts& native_facts() {
  static const auto facts = Fields::decode<NativeFacts>(knowledge().facts("native"));
  return facts;
}

std::string_view host_supplying(std::string_view symbol) {
  for (const PluginHost& host : native_facts().hosts) {
    for (const std::string& prefix : host.prefixes) {
      if (symbol.starts_with(prefix)) return host.name;
    }
  }
  return {};
}

bool is_driver_library(std::string_view name) { return matches_any(native_facts().driver.libraries, name); }

const SystemLibrary* system_library(std::string_view name) {
  for (const SystemLibrary& row : native_facts().system_libraries) {
    if (matches_glob(row.library, name)) return &row;
  }
  return nullptr;
}

}  // namespace stackmend
