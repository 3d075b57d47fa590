#include "snapshot/recorded_verdict.h"

namespace stackmend {
namespace {

constexpr const char* k_undecided = "undecided: the snapshot lacks something that this needs";

}  // namespace

Unknown unknown_for_gaps(const SnapshotGaps& gaps) {
  const std::string paths = list_some({gaps.paths.begin(), gaps.paths.end()}, 2);
  return {gaps.are_only_details ? "more evidence about " + paths : paths,
          "the snapshot does not record this; take one with the same options on that machine"};
}

void allow_for_gaps(Report& report, const Report& there, const SnapshotGaps& gaps) {
  if (gaps.paths.empty()) return;
  if (gaps.are_only_details) return report.unknown.push_back(unknown_for_gaps(gaps));
  std::vector<Unknown> unknown = {unknown_for_gaps(gaps)};
  unknown.front().is_decisive = true;
  const auto is_new = [&](const Finding& finding) { return !has_same_fault(there.findings, finding); };
  for (const Finding& finding : report.findings) {
    if (is_new(finding))
      unknown.push_back({"whether " + finding.summary, "it may come of what was not recorded"});
  }
  std::erase_if(report.findings, is_new);
  report.unknown.insert(report.unknown.begin(), unknown.begin(), unknown.end());
  report.fits.clear();
  report.verdict = k_undecided;
}

void note_lost_errors(Report& report, const Report& there) {
  for (const Finding& finding : there.findings) {
    if (finding.severity != Severity::error || has_same_fault(report.findings, finding)) continue;
    report.unknown.insert(
        report.unknown.begin(),
        {"whether " + finding.summary,
         "it was found on that machine, and does not follow from what was recorded", /*is_decisive=*/true});
    report.verdict = k_undecided;
  }
}

}  // namespace stackmend
