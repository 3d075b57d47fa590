#include "probe/packages.h"

#include "base/path.h"
#include "base/task_queue.h"
#include "formats/package_metadata.h"
#include "formats/requirement.h"

namespace stackmend {
namespace {

void add_file(Package& package, const RecordRow& row, std::string_view base) {
  // Some installers on Windows write its separator.
  const bool has_backslashes = contains(row.path, "\\") && !contains(row.path, "/");
  std::string path =
      has_backslashes ? join_path(base, replace_all(row.path, "\\", "/")) : join_path(base, row.path);
  if (row.path.starts_with('.') || contains(row.path, "..")) path = normal_path(path);
  // Enough to tell files apart, and so short that it needs no allocation.
  constexpr size_t k_digest_end = 15;
  const std::string_view digest = row.digest.substr(std::max(row.digest.size(), k_digest_end) - k_digest_end);
  package.files.push_back({std::move(path), row.size, std::string(digest)});
}

// `pip install --target` records a wheel's data directory above the target, and then moves it inside.
bool is_moved_dll(const FileView& files, std::string_view path, std::string_view directory) {
  return path.starts_with("../../") && is_library_name(path, Os::windows) &&
         files.is_directory(join_path(directory, parent_path(path.substr(6)))) &&
         !files.is_file(join_path(directory, path));
}

bool is_plain_header(std::string_view path) {
  return (path.ends_with(".h") || path.ends_with(".hpp") || path.ends_with(".cuh")) && !contains(path, "..");
}

void read_record(const FileView& files, Package& package, std::string_view text) {
  std::string top_directory;
  for_each_record_row(text, [&](RecordRow row) {
    // Each top directory keeps a file, by which it is known.
    const bool is_in_known_directory = is_inside(row.path, top_directory);
    if (is_in_known_directory && is_plain_header(row.path))
      return package.headers.append(row.path).push_back('\n');
    if (!is_in_known_directory && is_word_character(row.path.empty() ? '.' : row.path[0]))
      top_directory = before(row.path, "/");
    if (is_moved_dll(files, row.path, package.directory)) row.path.remove_prefix(6);
    add_file(package, row, package.directory);
  });
  package.headers.shrink_to_fit();
  package.files.shrink_to_fit();
}

Strings top_level_of(const Package& package) {
  Strings names;
  std::string_view previous;
  for (const RecordedFile& file : package.files) {
    if (!is_inside(file.path, package.directory)) continue;
    const std::string_view first = before(relative_path(file.path, package.directory), "/");
    if (first == previous) continue;
    previous = first;
    const bool is_module = first.ends_with(".py") || first.ends_with(".so") || first.ends_with(".pyd");
    if (is_module || (first != "__pycache__" && !contains(first, "."))) add_once(names, before(first, "."));
  }
  return names;
}

void read_python_package(const FileView& files, Package& package) {
  const auto read = [&](const char* name) { return files.read_text(join_path(package.record, name)); };
  const bool is_wheel = package.record.ends_with(".dist-info");
  // distutils wrote the egg-info as one file.
  std::optional<std::string> text = read(is_wheel ? "METADATA" : "PKG-INFO");
  if (!text) text = files.read_text(package.record);
  CoreMetadata metadata = parse_core_metadata(text.value_or(""));
  if (metadata.name.empty()) return;
  package.key = normal_package_name(metadata.name);
  package.name = std::move(metadata.name);
  package.version = std::move(metadata.version);
  package.requires_python = std::move(metadata.requires_python);
  package.requirements = std::move(metadata.requirements);
  package.installer = trim(read("INSTALLER").value_or(""));
  if (is_wheel) {
    read_record(files, package, read("RECORD").value_or(""));
    package.editable_project = parse_editable_project(read("direct_url.json").value_or(""));
  } else {
    if (package.requirements.empty())
      package.requirements = parse_requires_txt(read("requires.txt").value_or(""));
    for_each_record_row(read("installed-files.txt").value_or(""), [&](const RecordRow& row) {
      if (!row.path.ends_with('/')) add_file(package, row, package.record);
    });
  }
  package.top_level = top_level_of(package);
  if (package.files.empty() || !package.editable_project.empty()) {
    const std::string listed = read("top_level.txt").value_or(replace_all(package.key, "-", "_"));
    for (const std::string_view name : split_words(listed)) add_once(package.top_level, name);
  }
  const bool in_system_directory =
      is_inside(package.directory, "/usr/lib") || is_inside(package.directory, "/usr/lib64");
  if (in_system_directory && !is_one_of(package.installer, {"pip", "uv"})) package.installer = "system";
}

void read_conda_package(const FileView& files, Package& package) {
  std::optional<CondaRecord> record = parse_conda_record(files.read_text(package.record).value_or(""));
  if (!record) return;
  package.name = package.key = record->name;
  package.version = std::move(record->version);
  package.build = std::move(record->build);
  package.requirements = std::move(record->depends);
  package.constraints = std::move(record->constrains);
  package.installer = "conda";
  package.files.reserve(record->files.size());
  for (const CondaRecord::File& file : record->files)
    add_file(package, {file.path, file.size, file.digest}, package.directory);
}

std::vector<Package> find_records(const FileView& files, PythonEnvironment& environment) {
  std::vector<Package> packages;
  for (const PathEntry& entry : environment.search_path) {
    if (entry.origin == PathEntry::Origin::working_directory ||
        entry.origin == PathEntry::Origin::standard_library)
      continue;
    for (const DirectoryEntry& each : files.list(entry.directory).value_or(Listing())) {
      // pip renames a directory to `~name` while it removes it, and leaves it so when it is interrupted.
      if (each.name.starts_with('~') || each.name.starts_with("._")) continue;
      if (each.name.ends_with(".dist-info") || each.name.ends_with(".egg-info") || each.name == "EGG-INFO") {
        packages.push_back({.record = join_path(entry.directory, each.name), .directory = entry.directory});
      }
    }
  }
  if (environment.kind == PythonEnvironment::Kind::conda) {
    const std::string& prefix = environment.interpreter.prefix;
    for (std::string& record : files.glob(prefix + "/conda-meta/[0-9A-Za-z_]*.json")) {
      packages.push_back({.kind = Package::Kind::conda, .record = std::move(record), .directory = prefix});
    }
  }
  return packages;
}

// The dist-info or egg-info that a file of a conda package belongs to, if it lies directly in site-packages.
std::string_view metadata_directory_of(std::string_view path) {
  for (const std::string_view candidate : {parent_path(path), path}) {
    if ((candidate.ends_with(".dist-info") || candidate.ends_with(".egg-info")) &&
        parent_path(candidate).ends_with("/site-packages")) {
      return candidate;
    }
  }
  return {};
}

// A conda package with Python code has both kinds of record, until pip replaces it and leaves conda's behind.
void link_twins(const FileView& files, std::vector<Package>& packages) {
  std::map<std::string, size_t> by_key;
  for (size_t i = 0; i < packages.size(); ++i) {
    if (packages[i].kind == Package::Kind::python)
      by_key.emplace(packages[i].directory + "/" + packages[i].key, i);
  }
  for (size_t i = 0; i < packages.size(); ++i) {
    Package& conda = packages[i];
    if (conda.kind != Package::Kind::conda) continue;
    for (const RecordedFile& file : conda.files) {
      const std::string_view directory = metadata_directory_of(file.path);
      if (directory.empty()) continue;
      const std::string_view name = before(before(file_name(directory), "-"), ".egg");
      const auto found = by_key.find(join_path(parent_path(directory), normal_package_name(name)));
      if (file_name(file.path) == "INSTALLER" && file.size)
        conda.superseded |= files.status(file.path).size != *file.size;
      if (conda.twin) continue;
      conda.superseded |= files.status(std::string(directory)).kind == FileKind::absent;
      if (found == by_key.end()) continue;
      conda.twin = found->second;
      packages[found->second].twin = i;
    }
    if (conda.twin && !conda.superseded) {
      packages[*conda.twin].installer = "conda";
      // conda's record has the files as conda installed them; the wheel's describes them before the build
      // changed them.
      packages[*conda.twin].files.clear();
      packages[*conda.twin].headers.clear();
    }
  }
}

void mark_shadowed(std::vector<Package>& packages) {
  std::map<std::string, const Package*> first;
  for (Package& package : packages) {
    if (package.kind != Package::Kind::python) continue;
    package.superseded = first.emplace(package.key, &package).first->second->directory != package.directory;
  }
}

}  // namespace

void probe_packages(const FileView& files, PythonEnvironment& environment) {
  std::vector<Package> packages = find_records(files, environment);
  TaskQueue queue;
  for (Package& package : packages) {
    const bool is_conda = package.kind == Package::Kind::conda;
    const auto read = [&files, &package, is_conda] {
      is_conda ? read_conda_package(files, package) : read_python_package(files, package);
    };
    // One framework's record can be half of all, and must not be the last to start.
    constexpr uint64_t k_long_record = 256 << 10;
    files.status(is_conda ? package.record : package.record + "/RECORD").size > k_long_record
        ? queue.add(read)
        : queue.add_spare(read);
  }
  queue.run();
  for (Package& package : packages) {
    if (package.name.empty()) {
      environment.unknown.push_back({package.record, "this package's metadata cannot be read"});
    } else {
      environment.packages.push_back(std::move(package));
    }
  }
  link_twins(files, environment.packages);
  mark_shadowed(environment.packages);
}

}  // namespace stackmend
