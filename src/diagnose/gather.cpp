#include "diagnose/gather.h"

#include "base/format.h"

namespace stackmend {

void gather_optional_parts(Causes& causes) {
  std::map<std::pair<std::string_view, Severity>, Causes> groups;
  std::erase_if(causes, [&](const Cause& cause) {
    if (cause.is_optional_part)
      groups[{name_of(cause.finding.code), cause.finding.severity}].push_back(cause);
    return cause.is_optional_part;
  });
  for (auto& [kind, group] : groups) {
    Cause gathered = group.front();
    gathered.failing_imports.clear();
    gathered.rank = Rank::metadata;
    Finding& finding = gathered.finding;
    for (const Cause& cause : group) finding.optional_parts.push_back(cause.part);
    if (group.size() == 1) {
      finding.summary =
          compose("the optional {} needs {}, which was never installed", gathered.part, finding.subject);
    } else {
      Strings packages;
      Strings needs;
      finding.evidence.clear();
      for (const Cause& cause : group) {
        add_once(packages, cause.part_of);
        add_once(needs, cause.finding.subject);
        finding.evidence.push_back({compose("{} needs {}", cause.part, cause.finding.subject)});
      }
      finding.subject = join(packages, ", ");
      finding.summary = compose("optional parts of {} need {}, which were never installed",
                                list_some(packages, 2), list_some(needs));
      finding.effect = "only these parts fail";
      finding.remedies = {{"install what a part needs if you use it"}};
    }
    causes.push_back(std::move(gathered));
  }
}

void gather_missing_libraries(Causes& causes) {
  constexpr size_t k_fewest = 3;
  const auto is_missing_library = [](const Cause& cause) {
    return cause.finding.code == Code::library_not_found && cause.finding.severity == Severity::error &&
           cause.provider == nullptr && cause.user != nullptr;
  };
  std::map<const Package*, Strings> missing;
  for (const Cause& cause : causes) {
    if (is_missing_library(cause)) missing[cause.user].push_back(cause.finding.subject);
  }
  for (Cause& cause : causes) {
    if (!is_missing_library(cause) || missing[cause.user].size() < k_fewest) continue;
    const Strings& names = missing[cause.user];
    cause.key = "libraries " + cause.user->key;
    cause.symptom.clear();
    cause.finding.summary =
        compose("{} needs {}, which cannot be found", cause.user->label(), list_some(names, names.size()));
  }
  causes = merge_by_key(std::move(causes));
}

}  // namespace stackmend
