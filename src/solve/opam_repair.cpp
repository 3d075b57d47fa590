#include "solve/opam_repair.h"

#include "base/format.h"
#include "base/path.h"

namespace stackmend {
namespace {

// opam lists what a package installed in install/NAME.changes, and keeps a directory packages/NAME.VERSION.
std::optional<PackageChange> rebuild_of_owner(const FileView& files, const std::string& prefix,
                                              const std::string& path) {
  const std::string records = prefix + "/.opam-switch";
  const std::string entry = compose("\"{}\"", relative_path(path, prefix));
  for (const DirectoryEntry& each : files.list(records + "/packages").value_or(Listing())) {
    const std::string name(before(each.name, "."));
    const std::string version(after(each.name, "."));
    if (!contains(files.read(compose("{}/install/{}.changes", records, name)).value_or(""), entry)) continue;
    return PackageChange{.kind = PackageChange::Kind::reinstall,
                         .installer = {Installer::Kind::opam, "opam", prefix},
                         .name = name,
                         .old_version = version,
                         .file = {.name = name, .version = version},
                         .reason = "opam builds it again, and with it the packages that depend on it"};
  }
  return std::nullopt;
}

}  // namespace

RepairPlan choose_opam_repair(const Machine& machine, const Target& target, Report report) {
  RepairPlan plan;
  for (Finding& finding : report.findings) {
    if (finding.severity != Severity::error) continue;
    const bool is_damage =
        is_one_of(finding.code, {Code::corrupt_file, Code::wrong_architecture}) && !finding.evidence.empty();
    const std::optional<PackageChange> change =
        is_damage ? rebuild_of_owner(machine.files, target.path, finding.evidence.front().path)
                  : std::nullopt;
    if (change) {
      finding.remedies.insert(
          finding.remedies.begin(),
          {change->summary(), true, {InstallPackages{change->installer, {change->name}, true}}});
      const auto is_known = [&](const PackageChange& each) { return each.name == change->name; };
      if (std::none_of(plan.changes.begin(), plan.changes.end(), is_known)) plan.changes.push_back(*change);
    }
    (change ? plan.mended : plan.remaining).push_back(finding);
  }
  plan.report = std::move(report);
  return plan;
}

}  // namespace stackmend
