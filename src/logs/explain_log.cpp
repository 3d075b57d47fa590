#include "logs/explain_log.h"

#include "logs/fatal_exception.h"
#include "logs/fuller_logs.h"
#include "logs/last_traceback.h"
#include "logs/log_platform.h"
#include "logs/needs.h"
#include "logs/ranking.h"
#include "logs/suspicious_lines.h"
#include "logs/traceback.h"

namespace stackmend {
namespace {

constexpr size_t k_last_traceback_lines = 150;
constexpr size_t k_last_chain_lines = 600;

bool is_accounted_for(const LogDiagnosis& diagnosis) {
  return diagnosis.has_error() ||
         std::any_of(diagnosis.findings.begin(), diagnosis.findings.end(),
                     [](const auto& each) { return each.finding.code == Code::program_error; });
}

bool ends_in_success(const LogFacts& facts) {
  return !facts.sightings.empty() && facts.sightings.back().outcome->role == RuleOutcome::Role::success &&
         facts.sightings.back().last_line + 3 >= facts.line_count;
}

}  // namespace

LogDiagnosis explain_log(LogFacts facts, const LogOrigin& origin, const Machine& machine) {
  LogDiagnosis diagnosis;
  for (Sighting& sighting : facts.sightings) {
    sighting.log = origin.name;
    if (!origin.directory.empty()) sighting.fields["log"] = origin.name;
  }
  mark_fates(facts.sightings, facts.edges);
  // A fuller log holds the cause of what this one shows, so it comes first.
  std::vector<Sighting> sightings = follow_pointers(facts.sightings, machine, origin.directory, diagnosis);
  sightings.insert(sightings.end(), facts.sightings.begin(), facts.sightings.end());
  for (Sighting& sighting : sightings) sighting.audience = origin.audience;
  look_up_changes(built_in_history(), sightings);
  const std::span<const LogLine> edges = facts.edges;
  choose_platform_cases(sightings, edges, origin.is_of_this_machine ? &machine : nullptr);
  diagnosis.entry = traceback_fields(edges.last(std::min(edges.size(), k_last_traceback_lines)))["entry"];
  diagnosis.tracebacks = last_tracebacks(edges.last(std::min(edges.size(), k_last_chain_lines)));

  diagnosis.findings = rank_sightings(sightings, /*has_failed=*/false);
  if (is_accounted_for(diagnosis) || (ends_in_success(facts) && !origin.has_failed)) return diagnosis;
  const std::vector<Unknown> suspicious = suspicious_lines(facts, origin.audience);
  if (suspicious.empty() && !origin.has_failed) return diagnosis;
  diagnosis.findings = rank_sightings(sightings, /*has_failed=*/true);
  if (is_accounted_for(diagnosis)) return diagnosis;
  diagnosis.unexplained = {{"the cause", suspicious.empty()
                                             ? "the output holds no message that stackmend knows"
                                             : "no known message names it; these lines stand out"}};
  diagnosis.unexplained.insert(diagnosis.unexplained.end(), suspicious.begin(), suspicious.end());
  return diagnosis;
}

}  // namespace stackmend
