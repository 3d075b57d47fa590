#include "diagnose/cause.h"

#include "base/format.h"

namespace stackmend {
namespace {

void merge(Cause& kept, const Cause& other, size_t& symptoms_shown) {
  constexpr size_t k_most_symptoms = 3;
  if (other.finding.severity == Severity::error) {
    for (const std::string& name : other.failing_imports) add_once(kept.failing_imports, name);
  }
  const Evidence also{.text = "also: " + other.symptom};
  if (!other.symptom.empty() && other.symptom != kept.symptom && symptoms_shown < k_most_symptoms &&
      !includes(kept.finding.evidence, also)) {
    kept.finding.evidence.push_back(also);
    ++symptoms_shown;
  }
}

}  // namespace

bool outranks(const Cause& left, const Cause& right) {
  return std::tuple(left.finding.severity, left.rank, right.failing_imports.size(), left.finding.confidence) <
         std::tuple(right.finding.severity, right.rank, left.failing_imports.size(),
                    right.finding.confidence);
}

Causes merge_by_key(Causes causes) {
  std::stable_sort(causes.begin(), causes.end(), outranks);
  Causes merged;
  std::map<std::string, std::pair<size_t, size_t>> known;  // the position, and the symptoms shown there
  for (Cause& cause : causes) {
    const auto [found, is_new] = known.try_emplace(cause.key, merged.size(), 0);
    if (is_new) {
      merged.push_back(std::move(cause));
    } else {
      merge(merged[found->second.first], cause, found->second.second);
    }
  }
  return merged;
}

void absorb(Cause& root, Causes& causes, const std::function<bool(const Cause&)>& explains) {
  size_t symptoms_shown = 0;
  std::erase_if(causes, [&](const Cause& symptom) {
    if (!explains(symptom)) return false;
    if (symptom.finding.severity < root.finding.severity)
      root.finding.confidence = symptom.finding.confidence;
    if (symptom.finding.severity <= root.finding.severity) root.rank = std::min(root.rank, symptom.rank);
    root.finding.severity = std::min(root.finding.severity, symptom.finding.severity);
    if (root.finding.effect.empty()) root.finding.effect = symptom.finding.effect;
    merge(root, symptom, symptoms_shown);
    return true;
  });
}

std::vector<Finding> ranked_findings(Causes causes) {
  std::stable_sort(causes.begin(), causes.end(), outranks);
  std::vector<Finding> findings;
  for (Cause& cause : causes) {
    if (cause.failing_imports.size() > 1) {
      cause.finding.evidence.push_back(
          {.text = compose("it affects {}", list_some(cause.failing_imports, 4))});
    }
    findings.push_back(std::move(cause.finding));
  }
  return findings;
}

}  // namespace stackmend
