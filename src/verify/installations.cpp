#include "verify/installations.h"

#include "base/error.h"
#include "base/format.h"
#include "base/path.h"
#include "base/spelling.h"
#include "verify/native_installations.h"

namespace stackmend::verify {
namespace {

bool has_module(const FileView& files, const PythonEnvironment& python, const std::string& name) {
  const auto holds_it = [&](const PathEntry& entry) {
    return entry.origin != PathEntry::Origin::working_directory &&
           files.is_file(join_path(entry.directory, name + "/__init__.py"));
  };
  const auto provides_it = [&](const Package& package) {
    return package.key == name && includes(package.top_level, name);
  };
  return python.mapped_modules.contains(name) ||
         std::any_of(python.search_path.begin(), python.search_path.end(), holds_it) ||
         std::any_of(python.packages.begin(), python.packages.end(), provides_it);
}

}  // namespace

const std::vector<Table>& runner_rows() { return embedded_table("verify/runners.toml").rows("runner"); }

const Table& runner_named(const std::string& name) {
  Strings names;
  for (const Table& row : runner_rows()) {
    if (row.text("name") == lower(name) || includes(row.list("aliases"), lower(name))) return row;
    names.push_back(row.text("name"));
  }
  const Strings near = near_names(name, names, 1);
  throw InputError(compose("--framework {}: there is no runner of that name{}. There are: {}", name,
                           near.empty() ? "" : " (did you mean " + near[0] + "?)", join(names, ", ")));
}

std::optional<Installation> find_installation(const Table& runner, const SearchScope& scope,
                                              bool is_asked_for) {
  const std::string& language = runner.text("language");
  std::optional<Installation> found;
  if (language == "libtorch") found = find_libtorch(scope, is_asked_for);
  if (language == "ocaml") found = find_ocaml_torch(scope, is_asked_for);
  if (language == "cuda") found = find_toolkit(scope, is_asked_for);
  if (language == "python" && scope.python != nullptr &&
      (is_asked_for || has_module(scope.machine.files, *scope.python, runner.text("name"))))
    found = Installation{.python = scope.python->interpreter.path};
  if (!found) return std::nullopt;
  found->runner = &runner;
  found->is_incidental &= !is_asked_for;
  found->variables.insert(scope.machine.variables.begin(), scope.machine.variables.end());
  for (const std::string& setting : runner.list("variables"))
    found->variables.emplace(before(setting, "="), after(setting, "="));
  return found;
}

}  // namespace stackmend::verify
