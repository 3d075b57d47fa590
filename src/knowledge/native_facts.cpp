#include "knowledge/native_facts.h"

#include "knowledge/knowledge.h"
#include "knowledge/patterns.h"

namespace stackmend {

const Table& native_facts() {
  static const Table& table = knowledge().facts("native");
  return table;
}

std::string_view host_supplying(std::string_view symbol) {
  for (const Table& host : native_facts().rows("host")) {
    for (const std::string& prefix : host.list("prefixes")) {
      if (symbol.starts_with(prefix)) return host.text("name");
    }
  }
  return {};
}

bool is_driver_library(std::string_view name) {
  return matches_any(native_facts().rows("driver").front().list("libraries"), name);
}

const Table* system_library(std::string_view name) {
  for (const Table& row : native_facts().rows("system")) {
    if (matches_glob(row.text("library"), name)) return &row;
  }
  return nullptr;
}

}  // namespace stackmend
