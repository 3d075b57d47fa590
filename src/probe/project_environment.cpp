// Poetry calls an environment NAME-HASH-py3.11, where HASH comes from the project's real path, and notes the
// Python in use in envs.toml (poetry/utils/env/env_manager.py).
#include "probe/project_environment.h"

#include "base/drive_path.h"
#include "base/error.h"
#include "base/hash.h"
#include "base/path.h"
#include "knowledge/table.h"
#include "probe/rules/project.h"

namespace stackmend {
namespace {

std::string poetry_mark(const Machine& machine, const std::string& directory) {
  constexpr size_t k_length = 8;
  std::string path = machine.files.real_path(directory);
  if (paths_have_drives()) path = lower(to_native_path(path));
  return "-" + record_digest(sha256_of(path)).substr(0, k_length) + "-py";
}

// Poetry itself says what is wrong with its settings.
Table poetry_settings(const FileView& files, const std::string& path) {
  try {
    return parse_table(files.read_text(path).value_or(""), path);
  } catch (const InputError&) {
    return {};
  }
}

struct PoetryDirectories {
  std::string settings;
  std::string cache;
};

PoetryDirectories usual_poetry_directories(const Machine& machine) {
  const std::string home = machine.variable("HOME");
  if (machine.os == Os::macos)
    return {home + "/Library/Application Support/pypoetry", home + "/Library/Caches/pypoetry"};
  if (machine.os == Os::windows) {
    return {path_variable(machine, "APPDATA") + "/pypoetry",
            path_variable(machine, "LOCALAPPDATA") + "/pypoetry/Cache"};
  }
  const std::string settings = path_variable(machine, "XDG_CONFIG_HOME");
  const std::string cache = path_variable(machine, "XDG_CACHE_HOME");
  return {(settings.empty() ? home + "/.config" : settings) + "/pypoetry",
          (cache.empty() ? home + "/.cache" : cache) + "/pypoetry"};
}

// A variable goes before the project's poetry.toml, and that before the user's config.toml.
std::string poetry_environments_directory(const Machine& machine, const std::string& project) {
  const PoetryDirectories usual = usual_poetry_directories(machine);
  const std::string given = path_variable(machine, "POETRY_CONFIG_DIR");
  std::string cache = path_variable(machine, "POETRY_CACHE_DIR");
  std::string environments = path_variable(machine, "POETRY_VIRTUALENVS_PATH");
  for (const std::string& file :
       {project + "/poetry.toml", (given.empty() ? usual.settings : given) + "/config.toml"}) {
    const Table settings = poetry_settings(machine.files, file);
    if (cache.empty()) cache = settings.text("cache-dir");
    if (environments.empty()) environments = settings.section("virtualenvs").text("path");
  }
  if (environments.empty()) environments = "{cache-dir}/virtualenvs";
  return absolute_location(machine, machine.working_directory,
                           replace_all(environments, "{cache-dir}", cache.empty() ? usual.cache : cache));
}

// Of several with none in use, the one for the newest Python.
std::string poetry_environment(const Machine& machine, const std::string& project) {
  const std::string directory = poetry_environments_directory(machine, project);
  const std::string mark = poetry_mark(machine, project);
  const Table in_use = poetry_settings(machine.files, directory + "/envs.toml");
  std::string newest;
  for (const DirectoryEntry& entry : machine.files.list(directory).value_or(Listing())) {
    if (!contains(entry.name, mark)) continue;
    const std::string_view python = after(entry.name, mark);
    const std::string name =
        entry.name.substr(0, entry.name.size() - python.size() - std::string_view("-py").size());
    if (in_use.section(name).text("minor") == python) return join_path(directory, entry.name);
    if (newest.empty() || Version::parse(python) > Version::parse(after(newest, mark))) newest = entry.name;
  }
  return newest.empty() ? "" : join_path(directory, newest);
}

}  // namespace

std::optional<ProjectEnvironment> find_project_environment(const Machine& machine) {
  const FileView& files = machine.files;
  for (const std::string& directory : directories_upwards(machine.working_directory)) {
    const bool has_pyproject = files.is_file(join_path(directory, "pyproject.toml"));
    if (!has_pyproject && !files.is_file(join_path(directory, "pixi.toml"))) continue;
    if (const std::string prefix = join_path(directory, ".pixi/envs/default"); files.is_directory(prefix))
      return ProjectEnvironment{"pixi", prefix};
    const std::string own = join_path(directory, ".venv");
    if (files.is_file(join_path(directory, "poetry.lock")) && files.is_directory(own))
      return ProjectEnvironment{"Poetry", own};
    const std::string prefix = has_pyproject ? poetry_environment(machine, directory) : "";
    return prefix.empty() ? std::nullopt : std::optional(ProjectEnvironment{"Poetry", prefix});
  }
  return std::nullopt;
}

bool is_poetry_environment_of(const Machine& machine, const std::string& prefix,
                              const std::string& directory) {
  return contains(file_name(prefix), poetry_mark(machine, directory));
}

}  // namespace stackmend
