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

namespace {

// A message often misleads, as "cannot open" does of a library for another CPU, so the codes may differ.
bool is_named_by_log(const Finding& from_files, const Finding& from_log) {
  const std::string subject = lower(from_log.subject);
  // A package's bare name has a part in too many faults to tie two of different kinds together.
  const bool is_telling = from_files.code == from_log.code || from_files.subject == from_log.subject ||
                          !std::ranges::all_of(subject, is_letter);
  if (from_files.severity == Severity::note || !is_telling) return false;
  const auto has_it = [&](const std::string& name) { return contains_word(lower(name), subject); };
  const Fault& fault = from_files.fault;
  const auto is_in = [&](const Strings& names) { return std::ranges::any_of(names, has_it); };
  return is_in({from_files.subject, fault.user, fault.provider}) || is_in(fault.missing) ||
         is_in(fault.related) || is_in(fault.failing_imports) || is_in(fault.modules);
}

}  // namespace

bool is_same_fault(const Finding& left, const Finding& right) {
  const Fault& one = left.fault;
  const Fault& other = right.fault;
  if (one.source != other.source)
    return one.source == Fault::Source::files ? is_named_by_log(left, right) : is_named_by_log(right, left);
  if (left.code != right.code || one.target != other.target) return false;
  if (!one.key.empty() && one.key == other.key) return true;
  // A finding that a snapshot has stored comes without its key.
  const bool are_both_traced = !one.key.empty() && !other.key.empty();
  return lower(left.subject) == lower(right.subject) && (!are_both_traced || one.provider == other.provider);
}

bool has_same_fault(const std::vector<Finding>& findings, const Finding& finding) {
  return std::ranges::any_of(findings, [&](const Finding& each) { return is_same_fault(each, finding); });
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
