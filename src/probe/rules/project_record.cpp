#include "probe/rules/project_record.h"

#include "base/path.h"
#include "probe/project_environment.h"

namespace stackmend {
namespace {

bool is_kept_by(const Table& tool, const SetupDraft& draft, const std::string& directory) {
  const Machine& machine = draft.machine;
  const std::string prefix = machine.files.real_path(draft.request.environment->interpreter.prefix);
  const std::string chosen = machine.variable(tool.text("environment_variable"));
  const std::string place =
      absolute_location(machine, directory, chosen.empty() ? tool.text("environment") : chosen);
  return is_inside(prefix, machine.files.real_path(place)) || prefix == machine.files.real_path(place) ||
         (tool.flag("names_environments") && is_poetry_environment_of(machine, prefix, directory));
}

}  // namespace

ProjectRecord record_of(const SetupDraft& draft, const Project& project) {
  const FileView& files = draft.machine.files;
  ProjectRecord record{
      .directory = project.directory,
      .is_current = files.real_path(project.directory) == files.real_path(draft.machine.working_directory)};
  for (const RequirementSet& set : project.declarations) {
    const bool is_for_pins = set.path.empty() || contains(file_name(set.path), "constraints");
    if (record.requirements_file.empty() && !is_for_pins) record.requirements_file = set.path;
  }
  for (const Table& tool : installer_facts().rows("tool")) {
    if (!files.is_file(join_path(project.directory, tool.text("lock_file"))) ||
        !is_kept_by(tool, draft, project.directory))
      continue;
    const auto command = [&](std::string_view key) {
      Strings words = tool.list(key);
      if (!words.empty() && !record.is_current)
        words.insert(words.end(), {tool.text("directory_option"), project.directory});
      return words;
    };
    record.add_wheels = command("add");
    record.add_conda_packages = command("add_conda");
    break;
  }
  return record;
}

}  // namespace stackmend
