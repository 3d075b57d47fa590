#include "diagnose/gpu/known_bad.h"

#include "base/format.h"

namespace stackmend {

const KnownBadRow* known_bad_row(const Knowledge& tables, std::string_view name, std::string_view version) {
  for (const KnownBadRow* row : tables.rows_named<KnownBadRow>(name)) {
    if (includes(row->versions, version)) return row;
  }
  return nullptr;
}

Finding known_bad_finding(const KnownBadRow& row, const std::string& version, const std::string& barred_by) {
  Finding finding{.code = Code::known_bad_release,
                  .severity = Severity::warning,
                  .confidence = row.confirmed ? Confidence::proven : Confidence::likely,
                  .subject = row.name,
                  .summary = compose("{} {} {}", row.name, version, row.defect),
                  .effect = row.effect};
  if (!row.source.empty()) finding.evidence.push_back({"source: " + row.source});
  if (!barred_by.empty()) {
    finding.evidence.push_back({compose("{} fixes it, but needs {}", row.mended_in, barred_by)});
  } else if (!row.mended_in.empty()) {
    finding.remedies.push_back({compose("move to {}, which fixes it", row.mended_in)});
  }
  if (!row.workarounds.empty()) {
    finding.remedies.push_back({"edit its source: " + join(row.workarounds, "; and ")});
  }
  return finding;
}

}  // namespace stackmend
