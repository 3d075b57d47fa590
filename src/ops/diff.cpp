#include "base/error.h"
#include "ops/common/snapshots.h"
#include "ops/output.h"
#include "report/snapshot_report.h"
#include "snapshot/comparison.h"
#include "snapshot/snapshot_json.h"

namespace stackmend {
namespace {

int run_diff(const Arguments& arguments) {
  if (arguments.operands.size() < 2)
    throw InputError(
        "diff takes two or more snapshots or environments, as in `stackmend diff good.json.gz .venv`");
  const MaskingRules rules = masking_rules();
  SnapshotGrouper grouper;
  bool is_undecided = false;
  for (const std::string& name : arguments.operands) {
    std::optional<Snapshot> saved = read_snapshot(name, SnapshotParts::summary);
    if (saved) mask_variables(*saved, rules);
    Snapshot snapshot = saved ? std::move(*saved) : take_snapshot({name}, arguments, SnapshotParts::summary);
    is_undecided |= snapshot.report.is_undecided();
    grouper.add(name, std::move(snapshot));
  }
  const Comparison comparison = grouper.compare();
  Page page = page_for(Stream::output, Os::linux);
  if (!arguments.has("--json")) render_comparison(comparison, detail_of(arguments), page);
  write_to(Stream::output, arguments.has("--json") ? render_comparison_json(comparison) : page.text());
  if (std::ranges::any_of(comparison.groups, [](const SnapshotGroup& group) { return group.errors > 0; }))
    return 1;
  return is_undecided ? k_undecided_status : 0;
}

}  // namespace

Command diff_command() {
  return {
      .name = "diff",
      .summary = "Say what differs between environments or snapshots, first what explains a failure",
      .operands = "TARGET TARGET...",
      .operand_help = "Two or more snapshots, or anything that check takes",
      .examples =
          "  stackmend diff yesterday.json.gz .venv    what has changed since\n"
          "  stackmend diff nodes/*.json.gz            which node is the odd one",
      .run = run_diff,
      .exit_status =
          "0 no target has an error, 1 one has, 2 wrong usage or unreadable input, 3 a target is undecided"};
}

}  // namespace stackmend
