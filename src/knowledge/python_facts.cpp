#include "knowledge/python_facts.h"

#include "knowledge/knowledge.h"

namespace stackmend {

const PythonFacts& python_facts() {
  static const auto facts = Fields::decode<PythonFacts>(knowledge().facts("python"));
  return facts;
}

const StandardModules& standard_modules() {
  static const auto facts = Fields::decode<StandardModules>(knowledge().facts("standard_modules"));
  return facts;
}

bool is_outside_library(std::string_view name) {
  return name.starts_with("test_") || name.ends_with("_test") || name.ends_with("_tests") ||
         includes(python_facts().not_library, name);
}

const RemovedModules* removed_standard_module(std::string_view name) {
  for (const RemovedModules& row : python_facts().removed) {
    if (includes(row.modules, name)) return &row;
  }
  return nullptr;
}

std::string library_needed_by(std::string_view standard_module) {
  const auto& libraries = python_facts().needs_library;
  const auto found = libraries.find(standard_module);
  return found == libraries.end() || found->second.empty() ? "" : found->second.front();
}

Strings packages_for_module(std::string_view module) {
  Strings names;
  for (const auto* known : {&python_facts().packages, &python_facts().second_modules}) {
    if (const auto found = known->find(module); found != known->end())
      names.insert(names.end(), found->second.begin(), found->second.end());
  }
  const std::string plain = lower(replace_all(replace_all(module, "_", "-"), ".", "-"));
  for (const std::string& name : {plain, "py" + plain, "python-" + plain, plain + "-py"})
    add_once(names, name);
  return names;
}

bool is_well_known_module(std::string_view module) {
  const PythonFacts& facts = python_facts();
  const std::string name(module);
  return facts.packages.contains(name) || facts.second_modules.contains(name) ||
         includes(facts.well_known, replace_all(name, "_", "-"));
}

std::string module_for_package(const std::string& key) {
  for (const auto& [module, packages] : python_facts().packages) {
    if (includes(packages, key)) return module;
  }
  return replace_all(key, "-", "_");
}

bool is_for_other_system(std::string_view module, Os os) {
  return std::ranges::any_of(python_facts().system_modules, [&](const SystemModules& row) {
    return includes(row.modules, module) && !includes(row.systems, key_of(os));
  });
}

}  // namespace stackmend
