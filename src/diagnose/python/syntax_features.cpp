#include "base/format.h"
#include "diagnose/python/context.h"
#include "formats/python/dialect.h"

namespace stackmend::python {

void word_syntax_feature(Feature feature, const std::string& user, const Interpreter& python,
                         Finding& finding) {
  const FeatureFacts& facts = facts_of(feature);
  const bool is_too_new = series_of(python.version) < facts.added_in;
  const std::string series = name_of_series(is_too_new ? facts.added_in : facts.removed_in);
  finding.summary =
      compose("{} has {}, which Python {} refuses", user, facts.description, python.short_version());
  finding.evidence.front().text = compose("{} in Python {}", is_too_new ? "added" : "removed", series);
  finding.remedies = {{is_too_new ? compose("use Python {} or newer", series)
                                  : compose("rewrite the line, or use a Python older than {}", series)}};
}

}  // namespace stackmend::python
