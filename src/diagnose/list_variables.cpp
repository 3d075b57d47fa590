#include "diagnose/list_variables.h"

#include "base/drive_path.h"
#include "base/format.h"
#include "base/path.h"

namespace stackmend {
namespace {

// These have colons on whatever host they are examined.
bool is_unix_loaders(std::string_view variable) {
  return variable.starts_with("LD_") || variable.starts_with("DYLD_");
}

Strings listed_in(const Machine& machine, const std::string& variable) {
  std::string value = machine.variable(variable);
  if (!is_unix_loaders(variable)) return split_directory_list(value);
  if (variable == "LD_PRELOAD") value = replace_all(trim(value), " ", ":");
  const std::vector<std::string_view> entries = split(value, ':');
  return {entries.begin(), entries.end()};
}

SetVariable list_set_to(const std::string& variable, const Strings& entries) {
  if (entries.empty()) return {variable, std::nullopt};
  return {variable, is_unix_loaders(variable) ? join(entries, ":") : join_directory_list(entries)};
}

}  // namespace

SetVariable with_entry_first(const Machine& machine, const std::string& variable, const std::string& entry) {
  const std::string old = machine.variable(variable);
  return list_set_to(variable, old.empty() ? Strings{entry} : Strings{entry, old});
}

Remedy take_off_variable(const Machine& machine, const std::string& variable, const std::string& path) {
  Strings entries = listed_in(machine, variable);
  std::erase_if(entries, [&](const std::string& entry) {
    const std::string whole = join_path(machine.working_directory, entry);
    return normal_path(whole) == path || machine.files.real_path(whole) == path;
  });
  return {compose("take {} off {}", path, variable), true, {list_set_to(variable, entries)}};
}

}  // namespace stackmend
