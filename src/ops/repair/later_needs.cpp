#include "ops/repair/later_needs.h"

#include "base/format.h"
#include "base/overlay_view.h"
#include "base/path.h"
#include "diagnose/check.h"
#include "formats/conda_spec.h"
#include "probe/target.h"
#include "simulate/package_index.h"

namespace stackmend {
namespace {

using LaterPackages = std::vector<const Package*>;

// The bound that the package puts on another, if the version before the repair does not meet it.
std::optional<std::string> bound_broken_by_undo(const Package& user, const ChangedPackage& change,
                                                const PackageIndex& packages) {
  const std::string key = normal_package_name(change.name);
  if (user.kind == Package::Kind::conda) {
    for (const std::string& line : user.requirements) {
      const CondaSpec spec = parse_conda_spec(line);
      if (normal_package_name(spec.name) != key) continue;
      if (change.from.empty() || meets_conda_bound(change.from, spec.version) == false)
        return " " + spec.version;
    }
    return std::nullopt;
  }
  for (const Requirement& requirement : packages.requirements_of(user)) {
    if (requirement.key() != key) continue;
    if (change.from.empty() || meets_specifier(change.from, requirement.specifier) == false)
      return requirement.specifier;
  }
  return std::nullopt;
}

Strings declared_needs(const LaterPackages& later, const RepairRecord& record, const PackageIndex& packages) {
  Strings needs;
  for (const Package* user : later) {
    for (const ChangedPackage& change : record.packages) {
      if (change.from == change.to) continue;
      if (const std::optional<std::string> bound = bound_broken_by_undo(*user, change, packages))
        needs.emplace_back(trim(compose("{} requires {}{}", user->label(), change.name, *bound)));
    }
  }
  return needs;
}

// An overlay holds no links, so what it says of libraries does not count.
std::map<std::string, std::string> failing_imports_in(const Machine& machine, const Target& target) {
  Report ignored;
  const std::vector<Target> targets = {target};
  std::map<std::string, std::string> summaries;
  for (const Cause& cause : find_causes(machine, targets, {}, ignored)) {
    if (cause.finding.severity != Severity::error ||
        !is_one_of(cause.finding.code, {Code::api_drift, Code::module_not_found}))
      continue;
    for (const std::string& module : cause.finding.fault.failing_imports)
      summaries.emplace(before(module, "."), cause.finding.summary);
  }
  return summaries;
}

void lay_undo(OverlayView& overlay, const Machine& machine, const std::string& prefix, const Journal& journal,
              const RepairRecord& record, const UndoPlan& plan) {
  Strings gone;
  for (const FileRow& row : plan.rows) {
    if (row.after.kind == FileFacts::Kind::file) gone.push_back(join_path(prefix, row.path));
  }
  overlay.remove(gone);
  for (const FileRow& row : plan.rows) {
    if (row.before.kind != FileFacts::Kind::file) continue;
    overlay.add(join_path(prefix, row.path), row.before.size,
                [&machine, saved = journal.saved_file(record, row.slot)] {
                  return machine.files.map(saved).value_or(MappedFile());
                });
  }
}

}  // namespace

Strings needs_of_later_packages(const Machine& machine, const Target& target, const Journal& journal,
                                const RepairRecord& record, const UndoPlan& plan) {
  const PythonEnvironment& environment = *target.python;
  const LaterPackages later = packages_installed_since(record, environment.packages);
  // An undo that has begun is to be finished.
  if (later.empty() || record.packages.empty() || record.state == RepairRecord::State::undoing) return {};
  const PackageIndex packages(machine.files, environment);
  Strings needs = declared_needs(later, record, packages);
  if (!needs.empty()) return needs;

  const std::string& prefix = environment.interpreter.prefix;
  OverlayView overlay(&machine.files);
  lay_undo(overlay, machine,
           machine.files.real_path(prefix) == journal.environment() ? prefix : journal.environment(), journal,
           record, plan);
  const Machine undone = machine.with_files(overlay);
  const auto failing_now = failing_imports_in(machine, target);
  const auto failing_then = failing_imports_in(undone, probe_target(undone, environment.interpreter.path));
  for (const Package* user : later) {
    for (const std::string& module : packages.python_side(user)->top_level) {
      if (failing_then.contains(module) && !failing_now.contains(module))
        needs.push_back(
            compose("`import {}` of {} would fail ({})", module, user->label(), failing_then.at(module)));
    }
  }
  return needs;
}

}  // namespace stackmend
