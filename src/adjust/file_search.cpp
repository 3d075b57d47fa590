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

// Another toolchain's folder would replace the standard headers too.
bool may_include_from(const FailureContext& failure, const SurveyedFolder& folder,
                      const std::string& header) {
  if (matches_any(adjustment_facts().list("toolchain_folders"), folder.path + "/")) return false;
  for (const std::string& standard : adjustment_facts().list("standard_headers")) {
    if (folder.has_file(standard)) return false;
  }
  if (header == "Python.h") {
    return failure.python != nullptr &&
           file_name(folder.path).starts_with("python" + failure.python->interpreter.short_version());
  }
  if (folder.area == Survey::k_project_area) return true;
  return contains(folder.path + "/", "/include/") &&
         !includes(adjustment_facts().list("everyday_headers"), header);
}

bool offer_prefix(FailureContext& failure, const std::string& name, const std::string& variable,
                  const std::string& folder) {
  Invocation changed = failure.invocation;
  changed.prepend_folder(variable, folder);
  return failure.offer({compose("use the {} in {}", name, folder), "by " + variable, changed});
}

bool is_description(const SurveyedFolder& folder, const std::string& name) {
  return std::any_of(folder.listing.begin(), folder.listing.end(), [&](const FolderEntry& entry) {
    return entry.name == name + "Config.cmake" || entry.name == lower(name) + "-config.cmake";
  });
}

// CMake's find modules look for a header and a library under each prefix.
bool is_prefix_of(const FailureContext& failure, const SurveyedFolder& folder, const std::string& name) {
  if (find_entry(folder.listing, "include") == nullptr || is_one_of(folder.path, {"/usr", "/usr/local"}))
    return false;
  return std::any_of(
      adjustment_facts().list("prefix_marks").begin(), adjustment_facts().list("prefix_marks").end(),
      [&](const std::string& mark) {
        return !failure.files.glob(join_path(folder.path, replace_all(mark, "NAME", lower(name)))).empty();
      });
}

}  // namespace

void add_include_folder(const FailureContext& failure, Invocation& invocation, const std::string& folder) {
  if (is_one_of(failure.tools.direct(), {"compiler", "nvcc"})) {
    add_once(invocation.arguments, "-I" + folder);
  } else {
    invocation.prepend_folder("CPATH", folder);
  }
}

bool find_header(FailureContext& failure) {
  const std::string header = failure.clue().field("header");
  if (!is_relative_name(header)) return false;
  return failure.survey.walk([&](const SurveyedFolder& folder) {
    if (find_entry(folder.listing, before(header, "/")) == nullptr ||
        !failure.files.is_file(join_path(folder.path, header)) || !may_include_from(failure, folder, header))
      return false;
    Invocation changed = failure.invocation;
    add_include_folder(failure, changed, folder.path);
    return failure.offer({compose("take {} from {}", header, folder.path), "", changed});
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
  const auto is_described = [&](const SurveyedFolder& folder) {
    if (is_cmake)
      return is_description(folder, name) && offer_prefix(failure, name, "CMAKE_PREFIX_PATH", folder.path);
    return folder.has_file(name + ".pc") && offer_prefix(failure, name, "PKG_CONFIG_PATH", folder.path);
  };
  return failure.survey.walk(is_described) ||
         (is_cmake && failure.survey.walk([&](const SurveyedFolder& folder) {
           return is_prefix_of(failure, folder, name) &&
                  offer_prefix(failure, name, "CMAKE_PREFIX_PATH", folder.path);
         }));
}

bool find_tool(FailureContext& failure) {
  for (const Remedy& remedy : failure.fault.finding.remedies) {
    const auto* change = remedy.actions.empty() ? nullptr : std::get_if<SetVariable>(remedy.actions.data());
    if (change == nullptr || change->name != "PATH" || !change->value) continue;
    // At the end, where the folder's other programs replace none.
    const std::string folder(before(*change->value, ":"));
    Invocation changed = failure.invocation;
    changed.append_folder("PATH", folder);
    if (failure.offer({compose("take {} from {}", failure.fault.wanted, folder), "", changed})) return true;
  }
  return false;
}

}  // namespace stackmend::adjust
