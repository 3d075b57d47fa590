// A header, a package description or a program that is on the machine, where the build does not look.
#include "adjust/failure_context.h"
#include "base/format.h"
#include "base/path.h"
#include "knowledge/patterns.h"

namespace stackmend::adjust {
namespace {

bool is_relative_name(std::string_view name) {
  return !name.empty() && !name.starts_with('/') && !contains(name, "..");
}

// Another toolchain's directory would replace the standard headers too.
bool may_include_from(const FailureContext& failure, const SurveyedDirectory& directory,
                      const std::string& header) {
  if (matches_any(adjustment_facts().toolchain_folders, directory.path + "/")) return false;
  for (const std::string& standard : adjustment_facts().standard_headers) {
    if (directory.has_file(standard)) return false;
  }
  if (header == "Python.h") {
    return failure.python != nullptr &&
           file_name(directory.path).starts_with("python" + failure.python->interpreter.short_version());
  }
  if (directory.area == Survey::k_project_area) return true;
  return contains(directory.path + "/", "/include/") &&
         !includes(adjustment_facts().everyday_headers, header);
}

bool offer_prefix(FailureContext& failure, const std::string& name, const std::string& variable,
                  const std::string& directory) {
  Invocation changed = failure.invocation;
  changed.prepend_directory(variable, directory);
  return failure.offer({compose("use the {} in {}", name, directory), "by " + variable, changed});
}

bool is_description(const SurveyedDirectory& directory, const std::string& name) {
  return std::any_of(directory.listing.begin(), directory.listing.end(), [&](const DirectoryEntry& entry) {
    return entry.name == name + "Config.cmake" || entry.name == lower(name) + "-config.cmake";
  });
}

// CMake's find modules look for a header and a library under each prefix.
bool is_prefix_of(const FailureContext& failure, const SurveyedDirectory& directory,
                  const std::string& name) {
  if (find_entry(directory.listing, "include") == nullptr ||
      is_one_of(directory.path, {"/usr", "/usr/local"}))
    return false;
  return std::any_of(
      adjustment_facts().prefix_marks.begin(), adjustment_facts().prefix_marks.end(),
      [&](const std::string& mark) {
        return !failure.files.glob(join_path(directory.path, replace_all(mark, "NAME", lower(name)))).empty();
      });
}

}  // namespace

void add_include_directory(const FailureContext& failure, Invocation& invocation,
                           const std::string& directory) {
  if (is_one_of(failure.tools.direct(), {"compiler", "nvcc"})) {
    add_once(invocation.arguments, "-I" + directory);
  } else {
    invocation.prepend_directory("CPATH", directory);
  }
}

bool find_header(FailureContext& failure) {
  const std::string header = failure.clue().field("header");
  if (!is_relative_name(header)) return false;
  return failure.survey.walk([&](const SurveyedDirectory& directory) {
    if (find_entry(directory.listing, before(header, "/")) == nullptr ||
        !failure.files.is_file(join_path(directory.path, header)) ||
        !may_include_from(failure, directory, header))
      return false;
    Invocation changed = failure.invocation;
    add_include_directory(failure, changed, directory.path);
    return failure.offer({compose("take {} from {}", header, directory.path), "", changed});
  });
}

bool find_package(FailureContext& failure) {
  const Clue& clue = failure.clue();
  if (!clue.field("header").empty() || !clue.field("library").empty() || !clue.field("symbol").empty())
    return false;
  // CMake's find_path and find_library name their variable: FOO_INCLUDE_DIR.
  const std::string name(before(before(clue.subject, "_INCLUDE"), "_LIBRAR"));
  if (!is_relative_name(name) || name.find_first_of("*?[ ") != std::string::npos) return false;
  const bool is_cmake = contains(lower(clue.line), "could not find") || name != clue.subject;
  const auto is_described = [&](const SurveyedDirectory& directory) {
    if (is_cmake)
      return is_description(directory, name) &&
             offer_prefix(failure, name, "CMAKE_PREFIX_PATH", directory.path);
    return directory.has_file(name + ".pc") && offer_prefix(failure, name, "PKG_CONFIG_PATH", directory.path);
  };
  return failure.survey.walk(is_described) ||
         (is_cmake && failure.survey.walk([&](const SurveyedDirectory& directory) {
           return is_prefix_of(failure, directory, name) &&
                  offer_prefix(failure, name, "CMAKE_PREFIX_PATH", directory.path);
         }));
}

bool find_tool(FailureContext& failure) {
  for (const Remedy& remedy : failure.fault.finding.remedies) {
    const auto* change = remedy.actions.empty() ? nullptr : std::get_if<SetVariable>(remedy.actions.data());
    if (change == nullptr || change->name != "PATH" || !change->value) continue;
    // At the end, where the directory's other programs replace none.
    const std::string directory(before(*change->value, ":"));
    Invocation changed = failure.invocation;
    changed.append_directory("PATH", directory);
    if (failure.offer({compose("take {} from {}", failure.fault.wanted, directory), "", changed}))
      return true;
  }
  return false;
}

}  // namespace stackmend::adjust
