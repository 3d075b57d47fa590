#include "repair/package_footprint.h"

#include <set>

#include "base/format.h"
#include "base/path.h"
#include "base/task_queue.h"
#include "formats/package_metadata.h"
#include "formats/wheel.h"
#include "host/disk_view.h"
#include "repair/conda_answers.h"
#include "repair/inventory.h"
#include "repair/site.h"

namespace stackmend {
namespace {

std::string scripts_directory(const Footprint& footprint, const PythonEnvironment& environment) {
  return join_path(footprint.environment(), environment.interpreter.os == Os::windows ? "Scripts" : "bin");
}

// Installers take bytecode and empty directories along with the files beside them.
void add_unrecorded_neighbours(Footprint& footprint, const std::string& directory) {
  for (const std::string& name : names_in(directory)) {
    const std::string path = join_path(directory, name);
    if (name.ends_with(".pyc") || name.ends_with(".pyo")) footprint.add_old(path);
    if (facts_of(path).kind != FileFacts::Kind::directory) continue;
    const Strings inside = names_in(path);
    if (inside.empty() && contains(directory, "-packages/")) footprint.add_old(path);
    if (name != "__pycache__") continue;
    footprint.add_old(path);
    for (const std::string& cached : inside) footprint.add_old(join_path(path, cached));
  }
}

void add_bookkeeping(Footprint& footprint, const std::string& path) {
  footprint.add_old(path);
  footprint.add_generated(path);
}

void add_entry_points(Footprint& footprint, const Wheel& wheel, const PythonEnvironment& environment) {
  const std::string text = wheel.info("entry_points.txt");
  const std::string_view suffix = environment.interpreter.os == Os::windows ? ".exe" : "";
  bool is_script = false;
  // Not by parse_ini, which drops the case of a name.
  for (const std::string_view untrimmed : split_lines(text)) {
    const std::string_view line = trim(untrimmed);
    if (line.starts_with('[')) is_script = is_one_of(line, {"[console_scripts]", "[gui_scripts]"});
    if (!is_script || !contains(line, "=") || line.starts_with('#')) continue;
    footprint.add_generated(normal_path(
        compose("{}/{}{}", scripts_directory(footprint, environment), trim(before(line, "=")), suffix)));
  }
}

}  // namespace

void add_installed_package(Footprint& footprint, const Package& package) {
  std::set<std::string> directories;
  if (package.kind == Package::Kind::python) directories.insert(package.directory);
  for (const std::string& path : package.recorded_paths()) {
    footprint.add_old(path);
    if (path.ends_with(".py") || contains(path, "-packages/")) directories.emplace(parent_path(path));
  }
  for (const std::string& directory : directories) add_unrecorded_neighbours(footprint, directory);
  if (DiskView().is_directory(package.record)) {
    footprint.add_directory(package.record);
  } else {
    footprint.add_old(package.record);
  }
}

void add_wheel(Footprint& footprint, const std::string& wheel_path, const PythonEnvironment& environment) {
  const DiskView disk;
  const Wheel wheel(std::make_shared<MappedSource>(disk.map(wheel_path).value_or(MappedFile())),
                    std::string(file_name(wheel_path)));
  // Where there are two, the installer chooses by whether the wheel is pure Python.
  for (const std::string& site : own_site_directories(disk, environment)) {
    footprint.add_directory(join_path(site, wheel.info_directory()));
    for (const ZipMember& member : wheel.archive().members()) {
      const std::string path = wheel.installed_path(member.name, {site, footprint.environment()});
      const bool is_script = before(member.name, "/").ends_with(".data") &&
                             after(member.name, "/").starts_with("scripts/") && !member.name.ends_with('/');
      if (is_script) {
        footprint.add_generated(
            join_path(scripts_directory(footprint, environment), after(member.name, ".data/scripts/")));
      } else if (!path.empty() && !is_inside(member.name, wheel.info_directory())) {
        footprint.add_new(normal_path(path), {.kind = FileFacts::Kind::file, .size = member.size},
                          member.crc);
      }
    }
  }
  add_entry_points(footprint, wheel, environment);
  add_bookkeeping(footprint, footprint.environment() + "/.lock");
}

void add_conda_package(Footprint& footprint, const ReleaseFile& file, const std::string& unpacked,
                       const PythonEnvironment& environment) {
  const std::string& prefix = footprint.environment();
  add_bookkeeping(footprint,
                  compose("{}/conda-meta/{}-{}-{}.json", prefix, file.name, file.version, file.build));
  if (unpacked.empty()) return;
  const DiskView disk;
  const std::vector<CondaPath> paths =
      parse_conda_paths(disk.read(unpacked + "/info/paths.json").value_or(""));
  std::vector<uint32_t> checksums(paths.size());
  parallel_for(paths.size(),
               [&](size_t i) { checksums[i] = checksum_of(join_path(unpacked, paths[i].path)); });
  const Strings sites = own_site_directories(disk, environment);
  for (size_t i = 0; i < paths.size(); ++i) {
    const std::string& inner = paths[i].path;
    const FileFacts facts = facts_of(join_path(unpacked, inner));
    if (!stays_inside(inner) || facts.kind == FileFacts::Kind::absent) continue;
    // A noarch package leaves these two directories open.
    std::string path = join_path(prefix, inner);
    if (inner.starts_with("site-packages/") && !sites.empty())
      path = join_path(sites.front(), after(inner, "/"));
    if (inner.starts_with("python-scripts/"))
      path = join_path(scripts_directory(footprint, environment), after(inner, "/"));
    footprint.add_new(path, paths[i].has_prefix ? k_generated : facts, checksums[i]);
  }
}

void add_conda_bookkeeping(Footprint& footprint) {
  const std::string& prefix = footprint.environment();
  for (const char* name : {"conda-meta/history", "conda-meta/conda-meta.lock", ".messages.txt"})
    add_bookkeeping(footprint, join_path(prefix, name));
  for (const char* pattern : {"lib/gdk-pixbuf-2.0/*/loaders.cache", "lib/gtk-*/*/immodules.cache",
                              "lib/gio/modules/giomodule.cache", "share/glib-2.0/schemas/gschemas.compiled",
                              "share/icons/*/icon-theme.cache"}) {
    for (const std::string& path : DiskView().glob(join_path(prefix, pattern)))
      add_bookkeeping(footprint, path);
  }
}

bool is_package_record(std::string_view inner_path) {
  return inner_path.ends_with(".dist-info/RECORD") ||
         (inner_path.starts_with("conda-meta/") && inner_path.ends_with(".json"));
}

std::vector<RecordedFile> files_in_record(std::string_view inner_path, std::string_view text) {
  std::vector<RecordedFile> files;
  if (inner_path.ends_with(".json")) {
    for (CondaRecord::File& file : parse_conda_record(text).value_or(CondaRecord()).files)
      files.push_back({std::move(file.path)});
  } else {
    // Under a made-up top, so that a path which climbs out of the environment is seen to.
    const std::string site = "/top/" + directory_above(directory_above(inner_path));
    for_each_record_row(text, [&](const RecordRow& row) {
      const std::string path = normal_path(join_path(site, replace_all(row.path, "\\", "/")));
      files.push_back({std::string(relative_path(path, "/top")), row.size});
    });
  }
  std::erase_if(files, [](const RecordedFile& file) { return !stays_inside(file.path); });
  return files;
}

}  // namespace stackmend
