#include "repair/repair_steps.h"

#include "base/format.h"
#include "base/path.h"
#include "repair/package_footprint.h"
#include "repair/repair_error.h"

namespace stackmend {

RepairSteps::RepairSteps(const Machine& machine, const Target& target, const RepairPlan& plan,
                         const CondaTool* conda, Announcer announce)
    : m_machine(machine), m_target(target), m_plan(plan), m_conda(conda), m_announce(std::move(announce)) {
  if (target.kind == Target::Kind::opam_switch) {
    m_opam.emplace(machine.variables, plan.changes);
    return;
  }
  for (const PackageChange& change : plan.changes)
    (change.installer.kind == Installer::Kind::conda ? m_conda_changes : m_wheel_changes).push_back(change);
  if (!m_wheel_changes.empty()) m_wheels.emplace(machine, *target.python, m_wheel_changes);
  if (!m_conda_changes.empty() && (conda == nullptr || !conda->is_found()))
    throw RepairError("none of conda, mamba and micromamba is on PATH");
  if (!plan.variables.empty())
    m_activation.emplace(site_of(machine, target).directory, plan.variables, machine.variables);
}

std::string RepairSteps::tool_for(const PackageChange& change) const {
  if (m_opam) return "opam";
  return change.installer.kind == Installer::Kind::conda ? m_conda->name() : m_wheels->name();
}

std::vector<ChangedPackage> RepairSteps::packages() const {
  std::vector<ChangedPackage> packages;
  for (const PackageChange& change : m_plan.changes) {
    const bool is_at_hand =
        change.kind == PackageChange::Kind::remove || (!change.file.url.empty() && change.file.is_local());
    packages.push_back({change.name, change.old_version, change.file.version, tool_for(change),
                        is_at_hand ? 0 : change.file.size});
  }
  return packages;
}

void RepairSteps::download(const Journal& journal, const WheelFetcher& fetch_wheels) const {
  for (const std::string& name : names_in(journal.downloads())) {
    const std::string path = join_path(journal.downloads(), name);
    if (name.ends_with(".whl")) {
      make_directories(journal.shelf());
      move_file(path, join_path(journal.shelf(), name));
    } else if (path != journal.shelf()) {
      remove_tree(path);
    }
  }
  if (m_wheels) fetch_wheels(m_wheel_changes, *m_wheels);
  if (!m_conda_changes.empty()) {
    m_announce(
        compose("downloading {} with {}", count_of(m_conda_changes.size(), "package"), m_conda->name()));
    m_conda->download(m_conda_changes);
  }
}

Footprint RepairSteps::footprint(const Journal& journal) const {
  Footprint footprint(journal.environment(), m_target.os);
  if (m_opam) {
    m_opam->add_to(footprint);
    return footprint;
  }
  const PythonEnvironment& environment = *m_target.python;
  for (const PackageChange& change : m_plan.changes) {
    if (const Package* old = package_changed_by(environment, change)) add_installed_package(footprint, *old);
  }
  for (const PackageChange& change : m_conda_changes) {
    if (change.kind != PackageChange::Kind::remove)
      add_conda_package(footprint, change.file, m_conda->cached_directory(change.file), environment);
  }
  if (!m_conda_changes.empty()) add_conda_bookkeeping(footprint);
  for (const std::string& name : names_in(journal.downloads())) {
    if (name.ends_with(".whl")) add_wheel(footprint, join_path(journal.downloads(), name), environment);
  }
  for (const std::string& file : m_activation ? m_activation->files() : Strings()) {
    footprint.add_old(join_path(journal.environment(), file));
    footprint.add_generated(join_path(journal.environment(), file));
  }
  refuse_to_overwrite_unowned_files(footprint);
  return footprint;
}

void RepairSteps::refuse_to_overwrite_unowned_files(const Footprint& footprint) const {
  Strings paths = footprint.overwritten_files();
  if (paths.empty()) return;
  const FileView& files = m_machine.files;
  for (const Package& package : m_target.python->packages) {
    std::set<std::string> recorded;
    const std::string real_directory = files.real_path(package.directory);
    for (const std::string& path : package.recorded_paths())
      recorded.insert({path, join_path(real_directory, relative_path(path, package.directory))});
    std::erase_if(paths, [&](const std::string& path) { return recorded.contains(path); });
  }
  if (paths.empty()) return;
  throw RepairError(
      compose("the repair would overwrite {}, which no package owns, so it may be added or edited by "
              "hand; move it away first",
              list_some(paths)));
}

Strings RepairSteps::in_words() const {
  Strings steps;
  for (const PackageChange& change : m_plan.changes)
    steps.push_back(compose("{}, with {}", change.summary(), tool_for(change)));
  for (const SetVariable& change : m_plan.variables)
    steps.push_back(describe_variable(change) + " on activation");
  return steps;
}

void RepairSteps::apply(const Journal& journal) const {
  if (!m_conda_changes.empty()) {
    m_announce("installing with " + m_conda->name());
    m_conda->apply(m_conda_changes);
  }
  if (m_wheels) {
    m_announce("installing with " + m_wheels->name());
    m_wheels->apply(m_wheel_changes, journal.downloads(), journal.scratch());
  }
  if (m_opam) {
    m_announce("building with opam");
    m_opam->apply();
  }
  if (m_activation) m_activation->write();
}

RepairRecord record_of(const Target& target, const RepairSteps& steps, const RepairPlan& plan) {
  RepairRecord record{.steps = steps.in_words(), .packages = steps.packages()};
  for (const Finding& finding : plan.mended) record.faults.push_back(finding.summary);
  if (!target.python) return record;
  for (const Package& package : target.python->packages) record.installed.push_back(package.label());
  return record;
}

}  // namespace stackmend
