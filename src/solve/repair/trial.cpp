#include "solve/repair/trial.h"

namespace stackmend::solve {

void merge_change(Changes& changes, PackageChange later) {
  using Kind = PackageChange::Kind;
  const auto earlier = std::find_if(changes.begin(), changes.end(), [&](const PackageChange& each) {
    return normal_package_name(each.name) == normal_package_name(later.name) &&
           (each.installer.kind == Installer::Kind::conda) ==
               (later.installer.kind == Installer::Kind::conda);
  });
  if (earlier == changes.end()) {
    changes.push_back(std::move(later));
    return;
  }
  later.old_version = earlier->old_version;
  if (later.kind != Kind::remove) {
    later.kind = earlier->kind == Kind::add                ? Kind::add
                 : later.file.version == later.old_version ? Kind::reinstall
                                                           : Kind::replace;
  }
  if (later.kind == Kind::remove && earlier->kind == Kind::add) {
    changes.erase(earlier);
  } else {
    *earlier = std::move(later);
  }
}

namespace {

Machine machine_after(const Machine& earlier, const Move& move, const FileView& files) {
  Machine machine = earlier.with_files(files);
  for (const SetVariable& change : move.variables) {
    machine.variables.erase(change.name);
    if (change.value) machine.variables[change.name] = *change.value;
  }
  return machine;
}

}  // namespace

Trial::Trial(const Machine& machine, const Target& target, const CheckOptions& options,
             const AvailableReleases& available)
    : m_options(options), m_available(available), m_machine(machine), m_targets{target} {
  diagnose();
}

Trial::Trial(SharedTrial earlier, Move move)
    : m_earlier(std::move(earlier)),
      m_move(std::move(move)),
      m_options(m_earlier->m_options),
      m_available(m_earlier->m_available),
      m_overlay(&m_earlier->machine().files),
      m_machine(machine_after(m_earlier->machine(), m_move, m_overlay)) {
  if (m_move.presumed_mended == nullptr) {
    lay_changes(m_overlay, m_earlier->machine().files, m_earlier->environment(), m_earlier->packages(),
                m_move.changes, m_available);
  }
  m_targets.push_back(m_available.sources.probe(m_machine));
  if (!m_targets.front().python || m_targets.front().path != m_earlier->m_targets.front().path)
    throw ArchiveError("the change is refused: it would take the environment's own Python away");
  diagnose();
}

void Trial::diagnose() {
  m_packages.emplace(m_machine.files, environment());
  m_advisor.emplace(environment(), *m_packages);
  m_report.command = "check";
  m_errors = find_causes(m_machine, m_targets, m_options, m_report);
  m_report.findings = ranked_findings(m_errors);
  std::erase_if(m_errors, [&](const Cause& cause) {
    return cause.finding.severity != Severity::error || is_presumed_mended(cause);
  });
  std::stable_sort(m_errors.begin(), m_errors.end(), outranks);
}

bool Trial::is_presumed_mended(const Cause& cause) const {
  return (m_move.presumed_mended != nullptr &&
          is_same_fault(m_move.presumed_mended->finding, cause.finding)) ||
         (m_earlier && m_earlier->is_presumed_mended(cause));
}

bool Trial::has_error(const Cause& cause) const {
  return std::any_of(m_errors.begin(), m_errors.end(),
                     [&](const Cause& each) { return is_same_fault(each.finding, cause.finding); });
}

Move Trial::net_move() const {
  Move net = m_earlier ? m_earlier->net_move() : Move();
  for (const PackageChange& change : m_move.changes) merge_change(net.changes, change);
  std::stable_partition(net.changes.begin(), net.changes.end(),
                        [](const PackageChange& each) { return each.kind == PackageChange::Kind::remove; });
  for (const SetVariable& change : m_move.variables) {
    std::erase_if(net.variables, [&](const SetVariable& each) { return each.name == change.name; });
    net.variables.push_back(change);
  }
  return net;
}

}  // namespace stackmend::solve
