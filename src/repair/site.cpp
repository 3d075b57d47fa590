#include "repair/site.h"

#include "base/format.h"
#include "base/path.h"
#include "formats/requirement.h"
#include "host/file_change.h"

namespace stackmend {

Strings own_site_directories(const FileView& files, const PythonEnvironment& environment) {
  Strings directories;
  for (const PathEntry& entry : environment.search_path) {
    if (entry.origin == PathEntry::Origin::site && is_inside(entry.directory, environment.interpreter.prefix))
      add_once(directories, files.real_path(entry.directory));
  }
  return directories;
}

RepairSite site_of(const Machine& machine, const Target& target) {
  if (!target.python) {
    const std::string path = machine.files.real_path(target.path);
    return {target.kind == Target::Kind::binary ? std::string(parent_path(path)) : path};
  }
  const std::string& prefix = target.python->interpreter.prefix;
  if (target.python->kind == PythonEnvironment::Kind::conda) return {machine.files.real_path(prefix)};
  // Such a prefix may hold other programs, or the user's project. What pip installs for a distribution's
  // Python goes to /usr/local.
  RepairSite site{machine.files.real_path(prefix == "/usr" ? "/usr/local" : prefix),
                  {target.os == Os::windows ? "Scripts" : "bin", "etc", "include", "share"}};
  for (const std::string& directory : own_site_directories(machine.files, *target.python)) {
    if (is_inside(directory, site.directory))
      site.scope.emplace_back(relative_path(directory, site.directory));
  }
  return site;
}

std::optional<std::string> reason_to_refuse(const Machine& machine, const Target& target,
                                            const RepairSite& site) {
  if (target.kind != Target::Kind::python && target.kind != Target::Kind::opam_switch) {
    return compose(
        "{} is not a Python environment: a repair stays inside a venv, a conda prefix, a Python installation "
        "or an "
        "opam switch",
        target.path);
  }
  if (machine.is_foreign) return "the files are another machine's; run `stackmend fix` there";
  const GivenPlatform& given = machine.given;
  if (given.python || given.os_version || !given.architecture.empty())
    return "--python, --os-version and --arch describe another machine, and a repair is made for this one";
  if (target.os != machine.os || (target.python && target.python->interpreter.is_assumed))
    return compose("{} is made for another system, so a repair could be neither made nor proven here",
                   target.path);
  if (!target.python) return std::nullopt;
  const PythonEnvironment& environment = *target.python;
  if (environment.externally_managed) {
    return compose(
        "{} is externally managed ({}/EXTERNALLY-MANAGED): its packages belong to the system's package "
        "manager, and replacing one can break the system's own tools. Use that manager, or make a venv",
        environment.interpreter.path, environment.interpreter.standard_library);
  }
  const Strings directories = own_site_directories(machine.files, environment);
  if (!directories.empty() && !is_inside(directories.front(), site.directory))
    return compose("its packages lie in {}, outside {}, where an undo could not reach them",
                   directories.front(), site.directory);
  return std::nullopt;
}

const Package* package_changed_by(const PythonEnvironment& environment, const PackageChange& change) {
  const bool is_condas = change.installer.kind == Installer::Kind::conda;
  for (const Package& package : environment.packages) {
    if ((package.kind == Package::Kind::conda) != is_condas) continue;
    if (is_condas ? package.name == change.name
                  : !package.superseded && package.key == normal_package_name(change.name))
      return &package;
  }
  return nullptr;
}

std::optional<std::string> reason_to_refuse(const Machine& machine, const Target& target,
                                            const RepairSite& site, const RepairPlan& plan) {
  Strings directories = target.python ? own_site_directories(machine.files, *target.python) : Strings();
  directories.resize(std::min<size_t>(directories.size(), 1));
  directories.push_back(site.directory);
  for (const std::string& directory : directories) {
    if (machine.files.is_directory(directory) && !is_writable(directory))
      return compose("you may not write to {}, and a repair never uses sudo; ask its owner, or make a venv",
                     directory);
  }
  if (!target.python || target.python->kind != PythonEnvironment::Kind::installation) return std::nullopt;
  for (const PackageChange& change : plan.changes) {
    const Package* package = package_changed_by(*target.python, change);
    if (package != nullptr && !is_inside(machine.files.real_path(package->directory), site.directory))
      return compose("{} lies in {}, outside {}", package->label(), package->directory, site.directory);
  }
  return std::nullopt;
}

}  // namespace stackmend
