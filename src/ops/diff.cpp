#include "ops/diff.h"

#include "ops/common/snapshots.h"
#include "snapshot/comparison.h"

namespace stackmend {
namespace {

Snapshot saved_or_new_summary(const std::string& name) {
  std::optional<Snapshot> saved = read_snapshot(name, SnapshotParts::summary);
  if (!saved) return take_snapshot({.target = name}, SnapshotParts::summary);
  mask_variables(*saved, masking_rules());
  return std::move(*saved);
}

}  // namespace

DiffResult ops::diff(const DiffRequest& request) {
  if (request.targets.size() < 2)
    throw InputError(
        "diff takes two or more snapshots or environments, as in `stackmend diff good.json.gz .venv`");
  SnapshotGrouper grouper;
  bool has_undecided_target = false;
  for (const std::string& name : request.targets) {
    Snapshot summary = saved_or_new_summary(name);
    has_undecided_target |= summary.report.is_undecided();
    grouper.add(name, std::move(summary));
  }
  return {grouper.compare(), has_undecided_target};
}

}  // namespace stackmend
