#include "ops/check/snapshot_check.h"

#include "base/error.h"
#include "base/format.h"
#include "ops/common/check_options.h"
#include "ops/common/diagnosis.h"
#include "ops/common/releases.h"
#include "ops/common/snapshots.h"
#include "ops/output.h"
#include "ops/platform_options.h"
#include "snapshot/recorded_verdict.h"
#include "snapshot/snapshot_file.h"

namespace stackmend {
namespace {

// Returns whether any option asks another question than the snapshot's maker did.
bool accept_what_ifs(const std::string& name, const Snapshot& snapshot, const Arguments& arguments) {
  bool has_what_if = false;
  for (const auto& [option, values] : arguments.options) {
    if (is_one_of(option, {"--json", "--verbose", "--markdown", "--offline"})) continue;
    if (is_one_of(option, {"--os", "--arch", "--python", "--root"})) {
      throw InputError(
          compose("{} changes how the files are read, and {} does not hold them; give it to "
                  "`stackmend snapshot` on that machine",
                  option, name));
    }
    if (!is_one_of(option, {"--import", "--gpu", "--driver", "--tables", "--os-version"}))
      throw InputError(compose("{} needs the machine itself, and {} is a snapshot", option, name));
    if (snapshot.files.empty()) {
      throw InputError(compose(
          "{} needs a new diagnosis, and {} holds only the findings; take the snapshot again", option, name));
    }
    has_what_if = true;
  }
  return has_what_if;
}

// Replaces the snapshot's report and its GPU.
void diagnose_again(const std::string& name, Snapshot& snapshot, const Arguments& arguments,
                    bool has_what_if) {
  const RecordedMachine recorded(snapshot, read_given_platform(arguments).os_version);
  const Machine& machine = recorded.machine();
  const std::vector<Target> targets = {recorded_target(name, recorded)};
  const Target& target = targets.front();
  const Strings imports = arguments.has("--import") ? imports_of(arguments) : recorded.request().imports;
  require_python_for(imports, targets);
  recorded.expect_imports(target, imports);

  const std::shared_future<GpuFacts> gpu = recorded_gpu(snapshot, recorded, target, arguments);
  Report report = check(machine, targets, {imports, gpu});
  plan_gpu_remedies(machine, targets, gpu.get(), report);
  follow_install_rules(machine, targets, arguments, report);

  allow_for_gaps(report, snapshot.report, recorded.gaps());
  if (!has_what_if) note_lost_errors(report, snapshot.report);
  snapshot.report = std::move(report);
  snapshot.machine.gpu = gpu.get().gpu;
}

}  // namespace

std::optional<int> check_snapshot(const Arguments& arguments) {
  for (const std::string& name : arguments.operands) {
    std::optional<Snapshot> snapshot = read_snapshot(name, SnapshotParts::all);
    if (!snapshot) continue;
    if (arguments.operands.size() > 1)
      throw InputError(
          compose("{} is a snapshot, which `check` takes alone; `stackmend diff` takes several", name));
    const bool has_what_if = accept_what_ifs(name, *snapshot, arguments);
    if (!snapshot->files.empty()) diagnose_again(name, *snapshot, arguments, has_what_if);
    if (arguments.has("--markdown")) {
      // An earlier release may have kept more.
      snapshot->files.clear();
      mask_snapshot(*snapshot, {}, masking_rules());
      return print_markdown(*snapshot, arguments);
    }
    for (std::string& target : snapshot->report.targets)
      target += compose(", as {} saved it in {}", snapshot->made_by, name);
    return print_report(snapshot->report, arguments);
  }
  return std::nullopt;
}

}  // namespace stackmend
