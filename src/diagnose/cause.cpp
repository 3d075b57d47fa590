#include "diagnose/cause.h"

#include "base/format.h"
#include "formats/cxx_symbol.h"

namespace stackmend {
namespace {

// `shown` collects what the merged symptoms were about, so that each says something new.
void merge(Cause& kept, const Cause& other, Strings& shown) {
  constexpr size_t k_most_symptoms = 3;
  constexpr size_t k_most_needs = 8;
  Fault symptom = fault_of(other);
  symptom.related.push_back(other.finding.subject);
  if (other.finding.severity > kept.finding.severity) symptom.failing_imports.clear();
  // Another release is no answer to damage, to a file that shadows, or to what only an optional part lacks.
  if (other.finding.severity > kept.finding.severity || kept.finding.fault.needs.empty())
    symptom.needs.clear();
  kept.finding.fault.absorb(symptom);
  if (other.finding.severity == Severity::error) {
    for (const std::string& name : other.failing_imports) add_once(kept.failing_imports, name);
    for (const Need& need : other.needs) {
      if (kept.needs.size() < k_most_needs) add_once(kept.needs, need);
    }
  }
  const std::string& topic = other.missing.empty() ? other.symptom : other.missing;
  const bool is_repeat = kept.key == other.key && (other.symptom == kept.symptom || topic == kept.missing);
  if (other.symptom.empty() || is_repeat || includes(shown, topic) || shown.size() == k_most_symptoms) return;
  shown.push_back(topic);
  kept.finding.evidence.push_back({"also: " + other.symptom});
  if (kept.finding.code == Code::api_drift && other.finding.severity == kept.finding.severity &&
      !other.missing.empty()) {
    kept.finding.summary += (shown.size() == 1 ? "; also missing: " : ", ") + other.missing;
  }
}

Fault::Kind kind_of(const Need& need) {
  switch (need.kind) {
    case Need::Kind::module:
      return Fault::Kind::module;
    case Need::Kind::name:
      return Fault::Kind::name;
    case Need::Kind::library:
      return Fault::Kind::library;
    case Need::Kind::symbol:
    case Need::Kind::symbol_version:
      return Fault::Kind::symbol;
    case Need::Kind::numpy_1:
      break;
  }
  return Fault::Kind::other;
}

}  // namespace

Fault fault_of(const Cause& cause) {
  Fault fault{.target = cause.finding.fault.target, .key = cause.key, .related = cause.wanted_packages};
  if (cause.user != nullptr) fault.user = cause.user->key;
  if (cause.provider != nullptr) fault.provider = cause.provider->key;
  if (!cause.needs.empty()) fault.kind = kind_of(cause.needs.front());
  if (!cause.missing.empty()) fault.missing.push_back(cause.missing);
  const auto add_modules_of = [&](const Package* package) {
    for (const std::string& module : package != nullptr ? package->top_level : Strings())
      add_once(fault.modules, module);
  };
  add_modules_of(cause.user);
  add_modules_of(cause.provider);
  for (const Need& need : cause.needs) {
    add_once(fault.missing, need.what);
    add_modules_of(need.user);
    fault.related.insert(fault.related.end(), {need.source, need.asker});
    if (need.kind == Need::Kind::symbol) fault.related.push_back(demangle(need.what));
  }
  fault.related.push_back(cause.path);
  for (const Evidence& evidence : cause.finding.evidence) fault.related.push_back(evidence.path);
  std::erase(fault.related, "");
  fault.absorb(cause.finding.fault);
  return fault;
}

bool outranks(const Cause& left, const Cause& right) {
  return std::tuple(left.finding.severity, left.rank, right.failing_imports.size(), left.finding.confidence,
                    left.is_indirect) < std::tuple(right.finding.severity, right.rank,
                                                   left.failing_imports.size(), right.finding.confidence,
                                                   right.is_indirect);
}

Causes merge_by_key(Causes causes) {
  std::stable_sort(causes.begin(), causes.end(), outranks);
  Causes merged;
  std::map<std::string, std::pair<size_t, Strings>> known;  // the position, and the symptoms shown there
  for (Cause& cause : causes) {
    const auto [found, is_new] = known.try_emplace(cause.key, merged.size(), Strings());
    if (is_new) {
      merged.push_back(std::move(cause));
    } else {
      merge(merged[found->second.first], cause, found->second.second);
    }
  }
  return merged;
}

void absorb(Cause& root, Causes& causes, const std::function<bool(const Cause&)>& explains) {
  Strings symptoms_shown;
  std::erase_if(causes, [&](const Cause& symptom) {
    if (!explains(symptom)) return false;
    if (symptom.finding.severity < root.finding.severity)
      root.finding.confidence = symptom.finding.confidence;
    if (symptom.finding.severity <= root.finding.severity) root.rank = std::min(root.rank, symptom.rank);
    root.finding.severity = std::min(root.finding.severity, symptom.finding.severity);
    if (root.finding.effect.empty()) {
      root.finding.effect = symptom.finding.effect;
      root.finding.is_swallowed = symptom.finding.is_swallowed;
    }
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

void put_gravest_first(std::vector<Finding>& findings) {
  std::stable_sort(findings.begin(), findings.end(),
                   [](const Finding& left, const Finding& right) { return left.severity < right.severity; });
}

}  // namespace stackmend
