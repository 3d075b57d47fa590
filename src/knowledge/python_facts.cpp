#include "knowledge/python_facts.h"

#include "base/name_set.h"
#include "knowledge/knowledge.h"

namespace stackmend {

const Table& python_facts() {
  static const Table& table = knowledge().facts("python");
  return table;
}

bool is_outside_library(std::string_view name) {
  static const NameSet listed = [] {
    const Strings& names = python_facts().list("not_library");
    return NameSet(std::vector<std::string_view>(names.begin(), names.end()));
  }();
  return name.starts_with("test_") || name.ends_with("_test") || name.ends_with("_tests") ||
         listed.contains(name);
}

const Table* removed_standard_module(std::string_view name) {
  for (const Table& row : python_facts().rows("removed")) {
    if (includes(row.list("modules"), name)) return &row;
  }
  return nullptr;
}

Strings packages_for_module(std::string_view module) {
  Strings names = python_facts().rows("packages").front().list(module);
  for (const std::string& name : python_facts().rows("second_modules").front().list(module))
    names.push_back(name);
  const std::string plain = lower(replace_all(replace_all(module, "_", "-"), ".", "-"));
  for (const std::string& name : {plain, "py" + plain, "python-" + plain, plain + "-py"})
    add_once(names, name);
  return names;
}

std::string module_for_package(const std::string& key) {
  for (const auto& [module, packages] : python_facts().rows("packages").front().values) {
    if (includes(packages, key)) return module;
  }
  return replace_all(key, "-", "_");
}

bool is_for_other_system(std::string_view module, Os os) {
  const std::vector<Table>& rows = python_facts().rows("system_modules");
  return std::any_of(rows.begin(), rows.end(), [&](const Table& row) {
    return includes(row.list("modules"), module) && !includes(row.list("systems"), key_of(os));
  });
}

}  // namespace stackmend
