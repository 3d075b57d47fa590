#include "diagnose/live_verdict.h"

#include "base/format.h"
#include "diagnose/settle_log.h"

namespace stackmend {
namespace {

constexpr std::string_view k_confirmed = "confirmed by a real ";

bool is_confirmed(const Finding& finding) {
  return std::any_of(finding.evidence.begin(), finding.evidence.end(),
                     [](const Evidence& each) { return each.text.starts_with(k_confirmed); });
}

void confirm(Finding& finding, const LiveImport& import) {
  finding.confidence = Confidence::proven;
  if (!is_confirmed(finding))
    finding.evidence.push_back({compose("{}`import {}`", k_confirmed, import.modules)});
}

// Reading has already seen that this module lacks something, and judged it an optional part.
bool excuses(const Finding& finding, const LiveImport& import, const LogFinding& seen) {
  const std::string lack = import.modules + " needs";
  return finding.severity != Severity::error && finding.code == seen.finding.code &&
         (contains_word(finding.summary, lack) ||
          std::any_of(finding.evidence.begin(), finding.evidence.end(),
                      [&](const Evidence& each) { return each.text.starts_with(lack); }));
}

// A message often misleads, as "cannot open" does of a library for another CPU. So a failing import counts
// for an error that names its package, even if the two differ in kind.
Finding* known_cause(Report& report, const LiveImport& import, const LogFinding& seen) {
  for (Finding& finding : report.findings) {
    if (is_same_fault(finding, seen) || excuses(finding, import, seen)) return &finding;
  }
  for (Finding& finding : report.findings) {
    if (import.outcome != LiveImport::Outcome::failed || finding.severity != Severity::error) continue;
    const std::string said = finding.summary + " " + finding.effect;
    if (import.is_asked_for || includes(import.predictions, finding.summary) ||
        contains_word(said, before(import.modules, ".")) ||
        (!seen.entry.empty() && contains_word(said, before(seen.entry, ".")))) {
      return &finding;
    }
  }
  return nullptr;
}

void add_or_confirm(Report& report, const LiveImport& import, const LogFinding& seen) {
  if (Finding* known = known_cause(report, import, seen)) return confirm(*known, import);
  Finding& added = report.findings.emplace_back(seen.finding);
  if (added.effect.empty() && import.outcome == LiveImport::Outcome::failed)
    added.effect = compose("`import {}` fails", import.modules);
  std::erase_if(added.remedies,
                [](const Remedy& each) { return each.summary.starts_with("the log cannot tell"); });
}

LogFinding unexplained_failure(const LiveImport& import) {
  const std::vector<Unknown>& lines = import.diagnosis.unexplained;
  return {.finding = {.code = "import-failed",
                      .severity = import.is_asked_for ? Severity::error : Severity::warning,
                      .subject = import.modules,
                      .summary = compose("`import {}` fails: {}", import.modules,
                                         lines.size() > 1 ? lines.back().why : "Python " + import.ending)},
          .entry = import.diagnosis.entry};
}

// Other faults, such as a broken version bound or a symbol that is bound on its first call, survive an
// import.
bool must_fail_an_import(const Finding& finding) {
  return finding.severity == Severity::error && !finding.is_swallowed &&
         is_one_of(finding.code, {"api-drift", "module-not-found", "library-not-found", "symbol-version",
                                  "python-abi", "wrong-architecture"});
}

void refute(Report& report, const LiveImport& import) {
  for (Finding& finding : report.findings) {
    const bool was_tried = import.is_asked_for || includes(import.predictions, finding.summary);
    if (!was_tried || is_confirmed(finding) || !must_fail_an_import(finding)) continue;
    finding.severity = Severity::warning;
    finding.confidence = Confidence::possible;
    finding.evidence.push_back({compose("not confirmed: a real `import {}` works", import.modules)});
  }
}

}  // namespace

void weigh_live_imports(Report& report, const std::vector<LiveImport>& imports) {
  size_t worked = 0;
  for (const LiveImport& import : imports) {
    if (import.outcome == LiveImport::Outcome::undecided)
      report.unknown.push_back({"import " + import.modules, "Python " + import.ending});
    for (const LogFinding& seen : import.diagnosis.findings) {
      if (seen.finding.severity != Severity::note) add_or_confirm(report, import, seen);
    }
    if (import.outcome == LiveImport::Outcome::failed && !import.diagnosis.has_error()) {
      add_or_confirm(report, import, unexplained_failure(import));
    }
    worked += import.outcome == LiveImport::Outcome::worked ? 1 : 0;
  }
  for (const LiveImport& import : imports) {
    if (import.outcome == LiveImport::Outcome::worked) refute(report, import);
  }
  std::stable_sort(report.findings.begin(), report.findings.end(),
                   [](const Finding& a, const Finding& b) { return a.severity < b.severity; });
  report.examined.push_back(
      compose("{}, of which {} worked", count_of(imports.size(), "real import"), worked));
}

}  // namespace stackmend
