#include "diagnose/repair_verdict.h"

#include "base/format.h"
#include "diagnose/cause.h"
#include "knowledge/codes.h"

namespace stackmend {
namespace {

bool has_error_like(const std::vector<Finding>& findings, const Finding& finding) {
  return std::any_of(findings.begin(), findings.end(), [&](const Finding& each) {
    return each.severity == Severity::error && each.fault.source == finding.fault.source &&
           is_same_fault(each, finding);
  });
}

// No change to the environment would get the import past these.
bool is_the_machines_limit(const Finding& finding) {
  return has_trait(finding.code, Trait::of_driver) || finding.subject.starts_with("libcuda.so");
}

bool meets_the_machines_limit(const LiveImport& import) {
  return import.diagnosis.has_error() && is_the_machines_limit(import.diagnosis.findings.front().finding);
}

bool is_import_of(const Finding& finding, const LiveImport& import) {
  const std::string broken = import_broken_by(finding);
  return import.is_asked_for || has_same_fault(import.predictions, finding) ||
         (broken.empty() ? finding.fault.involves(import.modules) : broken == import.modules);
}

std::string failure_of(const LiveImport& import) {
  const LogDiagnosis& seen = import.diagnosis;
  return seen.has_error()              ? seen.findings.front().finding.summary
         : seen.unexplained.size() > 1 ? seen.unexplained.back().why
                                       : "Python " + import.ending;
}

std::optional<std::string> objection_to_import(const std::vector<Finding>& mended, const LiveImport& earlier,
                                               const LiveImport& now, const Report& report) {
  const bool fails = now.outcome == LiveImport::Outcome::failed;
  if (earlier.outcome == LiveImport::Outcome::worked && now.outcome != LiveImport::Outcome::worked &&
      !meets_the_machines_limit(now))
    return compose("`import {}` worked, and now fails: {}", now.modules, failure_of(now));
  const bool was_to_be_mended =
      std::any_of(mended.begin(), mended.end(), [&](const Finding& each) { return is_import_of(each, now); });
  if (fails && !was_to_be_mended) return std::nullopt;

  // What is left after weighing is what only the real import shows.
  Report weighed = report;
  weigh_live_imports(weighed, {now});
  for (const Finding& seen : weighed.findings) {
    const bool is_fault = seen.severity == Severity::error || seen.code == Code::import_failed;
    if (!is_fault || has_error_like(report.findings, seen) || is_the_machines_limit(seen)) continue;
    if (fails) return compose("`import {}` still fails: {}", now.modules, failure_of(now));
    const auto& old = earlier.diagnosis.findings;
    const bool is_old = std::any_of(
        old.begin(), old.end(), [&](const LogFinding& each) { return is_same_fault(each.finding, seen); });
    if (has_same_fault(mended, seen) || (!is_old && earlier.outcome == LiveImport::Outcome::worked))
      return compose("a real `import {}` shows that {}", now.modules, seen.summary);
  }
  return std::nullopt;
}

}  // namespace

std::string import_broken_by(const Finding& finding) {
  return finding.fault.failing_imports.empty() ? "" : finding.fault.failing_imports.front();
}

std::optional<std::string> reason_to_leave_alone(const std::vector<Finding>& mended,
                                                 const Examination& before) {
  Report weighed = before.report;
  weigh_live_imports(weighed, before.imports);
  for (const Finding& finding : mended) {
    if (has_error_like(weighed.findings, finding) || !has_error_like(before.report.findings, finding))
      return std::nullopt;
  }
  if (mended.empty()) return std::nullopt;
  return compose("the real import works, although the files say that {}", mended.front().summary);
}

Strings report_failing_imports(Examination& examination) {
  Strings sentences;
  std::vector<LiveImport> failed;
  for (const LiveImport& import : examination.imports) {
    if (import.outcome == LiveImport::Outcome::worked) continue;
    if (import.outcome == LiveImport::Outcome::failed && !meets_the_machines_limit(import)) {
      sentences.push_back(compose("`import {}` still fails: {}", import.modules, failure_of(import)));
      failed.push_back(import);
    } else {
      sentences.push_back(
          compose("`import {}` cannot be proven here: {}", import.modules, failure_of(import)));
      examination.report.unknown.push_back(
          {compose("whether `import {}` works", import.modules), failure_of(import), true});
    }
  }
  if (failed.empty()) return sentences;
  weigh_live_imports(examination.report, failed);
  for (Finding& finding : examination.report.findings) {
    if (finding.code == Code::import_failed) finding.severity = Severity::error;
  }
  put_gravest_first(examination.report.findings);
  return sentences;
}

std::optional<std::string> objection_to_repair(const std::vector<Finding>& mended, const Examination& before,
                                               const Examination& after) {
  for (const Finding& finding : after.report.findings) {
    if (finding.severity == Severity::error && !has_error_like(before.report.findings, finding))
      return "there is a new error: " + finding.summary;
  }
  if (after.report.count(Severity::error) >= before.report.count(Severity::error)) {
    return "the error is still there" +
           (after.report.findings.empty() ? "" : ": " + after.report.findings.front().summary);
  }
  for (const LiveImport& now : after.imports) {
    const auto earlier = std::find_if(before.imports.begin(), before.imports.end(),
                                      [&](const LiveImport& each) { return each.modules == now.modules; });
    if (auto objection = objection_to_import(mended, *earlier, now, after.report)) return objection;
  }
  return std::nullopt;
}

}  // namespace stackmend
