#include "knowledge/windows_facts.h"

#include <unordered_set>

#include "knowledge/knowledge.h"

namespace stackmend {

const WindowsFacts& windows_facts() {
  static const auto facts = Fields::decode<WindowsFacts>(knowledge().facts("windows"));
  return facts;
}

bool is_api_set(std::string_view name) { return name.starts_with("api-ms-") || name.starts_with("ext-ms-"); }

bool is_known_dll(std::string_view name) {
  return name.ends_with(".dll") && includes(windows_facts().known, name.substr(0, name.size() - 4));
}

bool is_part_of_windows(std::string_view name) {
  static const std::unordered_set<std::string_view> names(windows_facts().system.begin(),
                                                          windows_facts().system.end());
  return is_known_dll(name) ||
         names.contains(name.ends_with(".dll") ? name.substr(0, name.size() - 4) : name);
}

bool python_searches_path(const Version& version, bool is_conda) {
  return version.part(0) < 3 || version.part(1) < (is_conda ? 10 : 8);
}

std::string python_of_dll(std::string_view name) {
  if (!name.starts_with("python") || !name.ends_with(".dll")) return "";
  const std::string_view version = name.substr(6, name.size() - 10);
  if (!parse_number(version.ends_with('t') ? version.substr(0, version.size() - 1) : version)) return "";
  return version.size() > 1 && is_digit(version[1]) ? std::string(version).insert(1, ".")
                                                    : std::string(version);
}

}  // namespace stackmend
