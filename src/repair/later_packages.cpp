#include "repair/later_packages.h"

#include "base/path.h"
#include "formats/requirement.h"
#include "host/disk_view.h"

namespace stackmend {
namespace {

const ChangedPackage* change_of(const Package& package, const RepairRecord& record) {
  const auto found = std::ranges::find_if(record.packages, [&](const ChangedPackage& each) {
    return normal_package_name(each.name) == normal_package_name(package.name);
  });
  return found == record.packages.end() ? nullptr : &*found;
}

Strings inner_paths_of(const Package& package, const std::string& environment) {
  const DiskView disk;
  const std::string directory = disk.real_path(package.directory);
  Strings recorded = package.recorded_paths();
  if (package.kind == Package::Kind::conda) recorded.push_back(package.record);
  Strings paths;
  for (const std::string& path : recorded) {
    const std::string real = is_inside(path, package.directory)
                                 ? join_path(directory, relative_path(path, package.directory))
                                 : join_path(disk.real_path(std::string(parent_path(path))), file_name(path));
    if (is_inside(real, environment) && real != environment)
      paths.emplace_back(relative_path(real, environment));
  }
  return paths;
}

}  // namespace

std::vector<const Package*> packages_installed_since(const RepairRecord& record,
                                                     const std::vector<Package>& installed) {
  std::vector<const Package*> later;
  for (const Package& package : installed) {
    const bool is_condas_twin =
        package.kind == Package::Kind::python && package.twin && package.installer == "conda";
    if (package.superseded || is_condas_twin || change_of(package, record) != nullptr) continue;
    const bool is_later = record.format == 1 ? facts_of(package.record).written > record.started
                                             : !includes(record.installed, package.label());
    if (is_later) later.push_back(&package);
  }
  return later;
}

LaterFiles files_installed_since(const Journal& journal, const RepairRecord& record,
                                 const std::vector<Package>& installed) {
  LaterFiles files;
  for (const Package& package : installed) {
    const ChangedPackage* change = change_of(package, record);
    // conda's record of a package that pip has replaced may have been there all along.
    if (change == nullptr || is_one_of(package.version, {change->from, change->to}) ||
        includes(record.installed, package.label()))
      continue;
    for (std::string& path : inner_paths_of(package, journal.environment()))
      files.of_successors.push_back(std::move(path));
  }
  for (const Package* package : packages_installed_since(record, installed)) {
    for (std::string& path : inner_paths_of(*package, journal.environment()))
      files.of_other_packages.insert(std::move(path));
  }
  return files;
}

}  // namespace stackmend
