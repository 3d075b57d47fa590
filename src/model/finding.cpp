#include "model/finding.h"

namespace stackmend {

std::string_view name_of(Severity severity) {
  return severity == Severity::error ? "error" : severity == Severity::warning ? "warning" : "note";
}

std::string_view name_of(Confidence confidence) {
  return confidence == Confidence::proven   ? "proven"
         : confidence == Confidence::likely ? "likely"
                                            : "possible";
}

size_t Report::count(Severity severity) const {
  return static_cast<size_t>(std::count_if(findings.begin(), findings.end(),
                                           [&](const Finding& each) { return each.severity == severity; }));
}

bool Report::is_undecided() const {
  return count(Severity::error) == 0 && std::ranges::any_of(unknown, &Unknown::is_decisive);
}

int Report::exit_status() const {
  if (is_undecided()) return k_undecided_status;
  return count(Severity::error) > 0 ? 1 : 0;
}

}  // namespace stackmend
