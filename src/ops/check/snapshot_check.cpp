#include "ops/check/snapshot_check.h"

#include "base/format.h"
#include "ops/common/snapshots.h"
#include "snapshot/recorded_verdict.h"

namespace stackmend {
namespace {

using FieldStates = std::initializer_list<std::pair<RequestField, bool>>;

std::optional<RequestField> first_given(FieldStates fields) {
  for (const auto& [field, is_given] : fields) {
    if (is_given) return field;
  }
  return std::nullopt;
}

void refuse_what_needs_the_machine(const std::string& name, const CheckRequest& request) {
  const GivenPlatform& given = request.machine.platform;
  if (const auto field = first_given({{RequestField::architecture, !given.architecture.empty()},
                                      {RequestField::os, given.os.has_value()},
                                      {RequestField::python, given.python.has_value()},
                                      {RequestField::root, request.machine.root.has_value()}})) {
    throw FieldError({*field},
                     compose(" changes how the files are read, and {} does not hold them; give it to "
                             "`stackmend snapshot` on that machine",
                             name));
  }
  if (const auto field = first_given({{RequestField::find_links, !request.releases.find_links.empty()},
                                      {RequestField::index_url, request.releases.index_url.has_value()},
                                      {RequestField::live, request.is_live},
                                      {RequestField::time_limit, request.time_limit.has_value()}}))
    throw FieldError({*field}, compose(" needs the machine itself, and {} is a snapshot", name));
}

// A field that asks another question than the snapshot's maker did.
std::optional<RequestField> first_what_if(const CheckRequest& request) {
  return first_given({{RequestField::driver, request.gpu.driver.has_value()},
                      {RequestField::gpus, !request.gpu.gpus.empty()},
                      {RequestField::imports, !request.imports.empty()},
                      {RequestField::os_version, request.machine.platform.os_version.has_value()},
                      {RequestField::tables, request.has_added_tables}});
}

// Replaces the snapshot's report and its GPU.
void diagnose_again(const std::string& name, Snapshot& snapshot, const CheckRequest& request) {
  const RecordedMachine recorded(snapshot, request.machine.platform.os_version);
  const Target target = recorded_target(name, recorded);
  const Strings& imports = request.imports.empty() ? recorded.request().imports : request.imports;
  const Diagnoser diagnoser(recorded.machine(), {target},
                            {imports, recorded_gpu(snapshot, recorded, target, request.gpu)},
                            request.releases);
  recorded.expect_imports(target, imports);
  Report report = diagnoser.diagnose();

  allow_for_gaps(report, snapshot.report, recorded.gaps());
  if (!first_what_if(request)) note_lost_errors(report, snapshot.report);
  snapshot.report = std::move(report);
  snapshot.machine.gpu = diagnoser.gpu().gpu;
}

CheckResult check_saved(const std::string& name, Snapshot snapshot, const CheckRequest& request) {
  refuse_what_needs_the_machine(name, request);
  if (!snapshot.files.empty()) {
    diagnose_again(name, snapshot, request);
  } else if (const std::optional<RequestField> field = first_what_if(request)) {
    throw FieldError(
        {*field},
        compose(" needs a new diagnosis, and {} holds only the findings; take the snapshot again", name));
  }
  CheckResult result{snapshot.report};
  for (std::string& target : result.report.targets)
    target += compose(", as {} saved it in {}", snapshot.made_by, name);
  if (request.is_for_others) {
    // An earlier version may have masked less.
    snapshot.files.clear();
    mask_snapshot(result.masked.emplace(std::move(snapshot)), {}, masking_rules());
  }
  return result;
}

}  // namespace

std::optional<CheckResult> check_snapshot(const CheckRequest& request) {
  for (const std::string& name : request.targets) {
    std::optional<Snapshot> snapshot = read_snapshot(name, SnapshotParts::all);
    if (!snapshot) continue;
    if (request.targets.size() > 1)
      throw InputError(
          compose("{} is a snapshot, which `check` takes alone; `stackmend diff` takes several", name));
    return check_saved(name, std::move(*snapshot), request);
  }
  return std::nullopt;
}

}  // namespace stackmend
