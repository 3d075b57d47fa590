#include "diagnose/gpu/known_bad.h"

#include "base/format.h"

namespace stackmend {

const Table* known_bad_row(const StackTables& tables, std::string_view name, std::string_view version) {
  for (const Table* row : tables.rows_named("known_bad", name)) {
    if (includes(row->list("versions"), version)) return row;
  }
  return nullptr;
}

Finding known_bad_finding(const Table& row, const std::string& version, const std::string& barred_by) {
  Finding finding{.code = Code::known_bad_release,
                  .severity = Severity::warning,
                  .confidence = is_confirmed(row) ? Confidence::proven : Confidence::likely,
                  .subject = row.text("name"),
                  .summary = compose("{} {} {}", row.text("name"), version, row.text("defect")),
                  .effect = row.text("effect")};
  if (row.has("source")) finding.evidence.push_back({"source: " + row.text("source")});
  if (!barred_by.empty()) {
    finding.evidence.push_back({compose("{} mends it, but needs {}", row.text("mended_in"), barred_by)});
  } else if (row.has("mended_in")) {
    finding.remedies.push_back({compose("move to {}, which mends it", row.text("mended_in"))});
  }
  if (row.has("workarounds")) {
    finding.remedies.push_back({"edit its source: " + join(row.list("workarounds"), "; and ")});
  }
  return finding;
}

}  // namespace stackmend
