#include "cli/repair/repair_steps.h"

#include "base/format.h"
#include "base/path.h"
#include "cli/repair/repair_dialogue.h"
#include "cli/repair/wheel_download.h"
#include "formats/zip.h"
#include "repair/repair_error.h"
#include "report/repair_report.h"

namespace stackmend {

RepairSteps::RepairSteps(const RepairTask& task, const RepairPlan& plan, const IndexClient& releases,
                         const CondaTool* conda)
    : m_task(task), m_plan(plan), m_releases(releases), m_conda(conda) {
  if (task.target.kind == Target::Kind::opam_switch) {
    m_opam.emplace(task.machine.variables, plan.changes);
    return;
  }
  for (const PackageChange& change : plan.changes)
    (change.installer.kind == Installer::Kind::conda ? m_conda_changes : m_wheel_changes).push_back(change);
  if (!m_wheel_changes.empty()) m_wheels.emplace(task.machine, *task.target.python, m_wheel_changes);
  if (!m_conda_changes.empty() && (conda == nullptr || !conda->is_found()))
    throw RepairError("none of conda, mamba and micromamba is on PATH");
  if (!plan.variables.empty())
    m_activation.emplace(site_of(task.machine, task.target).folder, plan.variables, task.machine.variables);
}

std::string RepairSteps::tool_for(const PackageChange& change) const {
  return m_opam                                            ? "opam"
         : change.installer.kind == Installer::Kind::conda ? m_conda->name()
                                                           : m_wheels->name();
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

void RepairSteps::download(const Journal& journal) const {
  remove_tree(journal.downloads());
  if (m_wheels) download_wheels(m_wheel_changes, m_releases, *m_wheels, journal);
  if (!m_conda_changes.empty()) {
    tell_progress(
        compose("downloading {} with {}", count_of(m_conda_changes.size(), "package"), m_conda->name()));
    m_conda->download(m_conda_changes);
  }
}

// Known only for wheels: the whole of each top-level folder that a package leaves or enters.
Strings RepairSteps::reach(const Journal& journal) const {
  if (m_opam || !m_conda_changes.empty()) return {};
  const FileView& files = m_task.machine.files;
  const PythonEnvironment& environment = *m_task.target.python;
  std::set<std::string> tops;
  std::set<std::string> paths = {"bin"};
  for (const PackageChange& change : m_wheel_changes) {
    const Package* old = package_changed_by(environment, change);
    if (old == nullptr) continue;
    if (old->files.empty()) return {};
    for (const RecordedFile& file : old->files) {
      if (is_inside(file.path, old->folder)) {
        tops.emplace(before(relative_path(file.path, old->folder), "/"));
      } else {
        paths.emplace(relative_path(files.real_path(file.path), journal.environment()));
      }
    }
  }
  for (const std::string& name : m_wheels ? names_in(journal.downloads()) : Strings()) {
    if (!name.ends_with(".whl")) continue;
    const ZipArchive wheel(std::make_shared<MappedSource>(
                               files.map(join_path(journal.downloads(), name)).value_or(MappedFile())),
                           name);
    for (const ZipMember& member : wheel.members()) {
      const std::string_view top = before(member.name, "/");
      const std::string_view below_scheme = after(after(member.name, "/"), "/");
      tops.emplace(top.ends_with(".data") ? before(below_scheme, "/") : top);
      if (top.ends_with(".data")) paths.insert({std::string(below_scheme), "include"});
    }
  }
  tops.emplace("__pycache__");
  for (const PathEntry& entry : environment.search_path) {
    const std::string site(relative_path(files.real_path(entry.folder), journal.environment()));
    for (const std::string& top : entry.origin == PathEntry::Origin::site ? tops : std::set<std::string>())
      paths.insert(join_path(site, top));
  }
  for (const std::string& file : m_activation ? m_activation->files() : Strings()) paths.insert(file);
  return {paths.begin(), paths.end()};
}

Strings RepairSteps::scope(const RepairSite& site, const Journal& journal) const {
  if (!m_task.target.python || m_task.target.python->kind != PythonEnvironment::Kind::venv) return site.scope;
  // After `python -m venv .` the folder holds the user's project too, which no undo may touch.
  const Strings paths = reach(journal);
  if (paths.empty()) return site.scope;
  const Os os = m_task.target.os;
  Strings tops = {os == Os::windows ? "Scripts" : "bin", ".lock"};
  for (const std::string& path : paths) {
    const std::string top(before(path, "/"));
    const auto is_it = [&](const std::string& each) {
      return os == Os::linux ? each == top : lower(each) == lower(top);
    };
    if (stays_inside(top) && std::none_of(tops.begin(), tops.end(), is_it)) tops.push_back(top);
  }
  return tops;
}

void RepairSteps::prepare(const Journal& journal, Transaction& transaction) const {
  Strings steps;
  for (const PackageChange& change : m_plan.changes)
    steps.push_back(compose("{}, with {}", change.summary(), tool_for(change)));
  for (const SetVariable& change : m_plan.variables)
    steps.push_back(describe_variable(change) + " on activation");
  transaction.prepare(reach(journal), steps, packages());
}

void RepairSteps::apply(const Journal& journal) const {
  if (!m_conda_changes.empty()) {
    tell_progress("installing with " + m_conda->name());
    m_conda->apply(m_conda_changes);
  }
  if (m_wheels) {
    tell_progress("installing with " + m_wheels->name());
    m_wheels->apply(m_wheel_changes, journal.downloads(), journal.scratch());
  }
  if (m_opam) {
    tell_progress("building with opam");
    m_opam->apply();
  }
  if (m_activation) m_activation->write();
}

}  // namespace stackmend
