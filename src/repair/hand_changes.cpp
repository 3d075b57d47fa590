#include "repair/hand_changes.h"

#include <set>

#include "base/format.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/task_queue.h"
#include "formats/package_metadata.h"
#include "host/disk_view.h"
#include "repair/inventory.h"
#include "repair/package_footprint.h"
#include "repair/repair_error.h"
#include "repair/site.h"

namespace stackmend {
namespace {

bool has_recorded_digest(const Package& package, const RecordedFile& file) {
  const std::string hex = sha256_of(DiskView().map(file.path).value_or(MappedFile()).bytes);
  // Some build tools write hex into RECORD too.
  return hex.ends_with(file.digest) ||
         (package.kind == Package::Kind::python && record_digest(hex).ends_with(file.digest));
}

bool is_edited(const Package& package, const RecordedFile& file, int64_t installed_at, Os os) {
  // Moving an environment rewrites the first line of its scripts, and another version has other metadata.
  const bool is_script = package.kind == Package::Kind::python && !is_inside(file.path, package.directory);
  if (!file.size || is_script || contains(relative_path(file.path, package.directory), "-info/"))
    return false;
  const FileFacts now = facts_of(file.path);
  if (now.kind == FileFacts::Kind::link) return !is_library_name(file.path, os);
  if (now.kind != FileFacts::Kind::file || now.size == 0) return false;
  // Slim images strip their libraries.
  if (now.size != *file.size) return now.size > *file.size || !is_library_name(file.path, os);
  constexpr uint64_t k_largest_file_always_hashed = 1 << 20;
  if (file.digest.empty() || (now.size > k_largest_file_always_hashed && now.written <= installed_at))
    return false;
  return !has_recorded_digest(package, file);
}

bool is_cut_short(const RecordedFile& file) {
  const MappedFile now = DiskView().map(file.path).value_or(MappedFile());
  return now.bytes.size() < file.size &&
         (!now.bytes.ends_with('\n') || contains(now.bytes, std::string_view("\0", 1)));
}

Strings edited_files(const Package& package, const PackageChange& change, const std::vector<Finding>& mended,
                     const PythonEnvironment& environment) {
  const bool is_python = package.kind == Package::Kind::python;
  const int64_t installed_at = facts_of(is_python ? package.record + "/RECORD" : package.record).written;
  std::vector<char> is_changed(package.files.size());
  parallel_for(package.files.size(), [&](size_t i) {
    is_changed[i] = is_edited(package, package.files[i], installed_at, environment.interpreter.os) ? 1 : 0;
  });
  std::set<std::string> paths;
  const bool is_put_back = change.kind == PackageChange::Kind::reinstall;
  for (size_t i = 0; i < package.files.size(); ++i) {
    if (is_changed[i] != 0 && !(is_put_back && is_cut_short(package.files[i])))
      paths.insert(package.files[i].path);
  }
  for (const Finding& finding : mended) {
    if (!is_one_of(finding.code, {Code::corrupt_file, Code::wrong_architecture, Code::python_abi})) continue;
    for (const Evidence& evidence : finding.evidence) paths.erase(evidence.path);
  }
  // What another package wrote over it is no edit.
  for (const Package& other : environment.packages) {
    if (&other == &package || paths.empty()) continue;
    for (const RecordedFile& file : other.files) {
      if (paths.contains(file.path) && !is_edited(other, file, INT64_MIN, environment.interpreter.os))
        paths.erase(file.path);
    }
  }
  return {paths.begin(), paths.end()};
}

// pip removes a directory whole if it holds no other file, and to it a link to a directory is none. uv
// removes the directories of an egg-info whatever they hold.
Strings additions_at_risk(const Package& package) {
  const Strings paths = package.recorded_paths();
  const std::set<std::string_view> recorded(paths.begin(), paths.end());
  std::set<std::string_view> directories;
  for (const std::string& path : paths) {
    if (is_inside(path, package.directory) && parent_path(path) != package.directory)
      directories.insert(parent_path(path));
  }
  const DiskView disk;
  Strings found;
  for (const std::string_view directory : directories) {
    if (is_inside(directory, package.record)) continue;
    for (const DirectoryEntry& entry : disk.list(std::string(directory)).value_or(Listing())) {
      std::string path = join_path(directory, entry.name);
      const bool is_directory = entry.kind == FileKind::directory;
      const bool is_at_risk = is_directory ? entry.is_link : package.record.ends_with(".egg-info");
      if (is_at_risk && !recorded.contains(path) && !is_cached_bytecode(path))
        found.push_back(std::move(path));
    }
  }
  return found;
}

std::string list_from(const std::string& directory, Strings paths) {
  for (std::string& path : paths) path = std::string(relative_path(path, directory));
  return list_some(paths);
}

}  // namespace

std::optional<std::string> hand_change_in(const Package& package, const PackageChange& change,
                                          const std::vector<Finding>& mended,
                                          const PythonEnvironment& environment,
                                          const std::string& environment_directory) {
  try {
    Footprint footprint(environment_directory, environment.interpreter.os);
    add_installed_package(footprint, package);
  } catch (const RepairError& error) {
    return compose("{} cannot be changed safely: {}", package.label(), error.what());
  }
  if (const Strings edited = edited_files(package, change, mended, environment); !edited.empty()) {
    return compose(
        "{} has been edited by hand ({}), and replacing it would lose that; save your edit, and change "
        "the package yourself",
        package.label(), list_from(package.directory, edited));
  }
  const Strings added = package.kind == Package::Kind::python ? additions_at_risk(package) : Strings();
  if (added.empty()) return std::nullopt;
  return compose("{} has been modified by hand, and its installer would delete {}; move that away first",
                 package.label(), list_from(package.directory, added));
}

bool keep_hand_changed_packages(const RepairPlan& plan, const PythonEnvironment& environment,
                                const std::string& environment_directory,
                                std::map<std::string, std::string>& kept) {
  const size_t known = kept.size();
  for (const PackageChange& change : plan.changes) {
    const Package* package = package_changed_by(environment, change);
    if (package == nullptr) continue;
    if (kept.contains(package->key)) throw RepairError(kept[package->key]);
    if (auto reason = hand_change_in(*package, change, plan.mended, environment, environment_directory))
      kept.emplace(package->key, std::move(*reason));
  }
  return kept.size() > known;
}

}  // namespace stackmend
