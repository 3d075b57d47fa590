#include "snapshot/comparison.h"

#include <set>

#include "base/drive_path.h"
#include "base/format.h"
#include "base/hash.h"
#include "knowledge/table.h"

namespace stackmend {
namespace {

// Summaries name paths and versions, which differ while the fault is the same.
std::string identity_of(const Finding& finding) {
  return compose("{} {} {}", name_of(finding.severity), name_of(finding.code), finding.subject);
}

std::set<std::string> identities_in(const Report& report) {
  std::set<std::string> identities;
  for (const Finding& finding : report.findings) identities.insert(identity_of(finding));
  return identities;
}

std::string digest_of(const Snapshot& snapshot) {
  Hasher digest("sha256");
  const auto add = [&](const std::string& text) { digest.add({text.c_str(), text.size() + 1}); };
  for (const auto& [kind, facts] : snapshot.facts) {
    for (const auto& [name, value] : facts) {
      for (const std::string* text : {&kind, &name, &value}) add(*text);
    }
  }
  for (const std::string& identity : identities_in(snapshot.report)) add(identity);
  return digest.finish();
}

std::vector<Finding> findings_only_in(const Report& report, const Report& other) {
  const std::set<std::string> known = identities_in(other);
  std::vector<Finding> found;
  std::copy_if(report.findings.begin(), report.findings.end(), std::back_inserter(found),
               [&](const Finding& finding) { return !known.contains(identity_of(finding)); });
  return found;
}

std::optional<std::string> fact_in(const Snapshot& snapshot, const std::string& kind,
                                   const std::string& name) {
  const auto facts = snapshot.facts.find(kind);
  if (facts == snapshot.facts.end() || !facts->second.contains(name)) return std::nullopt;
  return facts->second.at(name);
}

std::vector<Difference> differences_between(const Snapshot& first, const Snapshot& other) {
  Strings kinds;
  for (const Table& row : embedded_table("snapshot.toml").rows("kind")) kinds.push_back(row.text("name"));
  std::set<std::tuple<ptrdiff_t, std::string, std::string>> keys;
  for (const Snapshot* side : {&first, &other}) {
    for (const auto& [kind, facts] : side->facts) {
      for (const auto& [name, value] : facts)
        keys.emplace(std::find(kinds.begin(), kinds.end(), kind) - kinds.begin(), kind, name);
    }
  }
  std::vector<Difference> differences;
  for (const auto& [position, kind, name] : keys) {
    Difference each{kind, name, fact_in(first, kind, name), fact_in(other, kind, name)};
    // Another version is another build, and that needs no saying.
    const bool is_implied =
        kind == "build" && fact_in(first, "package", name) != fact_in(other, "package", name);
    if (each.before != each.after && !is_implied) differences.push_back(std::move(each));
  }
  return differences;
}

// So that Foo_bar and foo-bar are one word.
std::string as_words(std::string_view text) { return replace_all(lower(text), "-", "_"); }

// A finding that only one side has, with the names and paths that have a part in it, from the most telling
// on.
struct Symptom {
  const Finding* finding;
  Strings names;  // those of one rank, a line each
};

// The variables and packages that the fixes would change. A snapshot stores an installation as its command.
Strings changed_by_fixes(const Finding& finding) {
  Strings names;
  for (const Remedy& remedy : finding.remedies) {
    for (const Action& action : remedy.actions) {
      if (const auto* change = std::get_if<SetVariable>(&action)) names.push_back(change->name);
      const Strings command = command_for(action);
      const auto verb = std::ranges::find_first_of(command, Strings{"install", "uninstall", "remove"});
      std::copy_if(verb, command.end(), std::back_inserter(names),
                   [](const std::string& word) { return !word.starts_with('-') && !contains(word, "/"); });
    }
  }
  return names;
}

// An early snapshot has no faults, which leaves the fixes, the subject and the evidence's paths.
Symptom symptom_of(const Finding& finding) {
  const Fault& fault = finding.fault;
  Strings related = fault.related;
  for (const Evidence& each : finding.evidence) related.push_back(each.path);
  Symptom symptom{&finding};
  for (const Strings& names : {changed_by_fixes(finding), Strings{fault.provider},
                               Strings{finding.subject, fault.user}, fault.missing, related})
    symptom.names.push_back(as_words(join(names, "\n")));
  return symptom;
}

// The words by which a finding would speak of the difference.
Strings clues_of(const Difference& difference) {
  if (!is_one_of(difference.kind, {"package", "build", "library", "variable"})) return {};
  Strings clues = {as_words(difference.name)};
  if (difference.kind != "variable") return clues;
  const Strings old = split_directory_list(difference.before.value_or(""));
  const Strings now = split_directory_list(difference.after.value_or(""));
  const std::set<std::string> old_set(old.begin(), old.end());
  const std::set<std::string> new_set(now.begin(), now.end());
  Strings changed;
  std::set_symmetric_difference(old_set.begin(), old_set.end(), new_set.begin(), new_set.end(),
                                std::back_inserter(changed));
  // "path" is too common a word to stand for PATH.
  if (difference.name == "PATH") clues.clear();
  for (const std::string& directory : changed) {
    if (contains(directory, "/")) clues.push_back(as_words(directory));
  }
  return clues;
}

// How directly the finding points at the difference; the less the more so. Nothing if it does not.
std::optional<size_t> distance_of(const Difference& difference, const Strings& clues,
                                  const Symptom& symptom) {
  for (const Table& row : embedded_table("snapshot.toml").rows("kind")) {
    if (row.text("name") == difference.kind && includes(row.list("codes"), name_of(symptom.finding->code)))
      return 0;
  }
  for (size_t i = 0; i < symptom.names.size(); ++i) {
    const auto is_named = [&](const std::string& clue) { return contains_word(symptom.names[i], clue); };
    if (std::any_of(clues.begin(), clues.end(), is_named)) return i;
  }
  return std::nullopt;
}

void put_explanations_first(SnapshotGroup& group) {
  constexpr size_t k_most_symptoms = 16;
  std::vector<const Finding*> findings;
  for (const std::vector<Finding>* list : {&group.new_findings, &group.gone_findings}) {
    for (const Finding& finding : *list) findings.push_back(&finding);
  }
  std::stable_sort(findings.begin(), findings.end(), [](const Finding* left, const Finding* right) {
    return left->severity < right->severity;
  });
  std::vector<Symptom> symptoms;
  for (size_t i = 0; i < std::min(findings.size(), k_most_symptoms); ++i)
    symptoms.push_back(symptom_of(*findings[i]));

  std::multimap<std::pair<size_t, size_t>, Difference> ranked;  // by the symptom, and the distance to it
  for (Difference& difference : group.differences) {
    const Strings clues = clues_of(difference);
    std::pair<size_t, size_t> rank = {0, 0};
    for (; rank.first < symptoms.size(); ++rank.first) {
      const std::optional<size_t> distance = distance_of(difference, clues, symptoms[rank.first]);
      if (!distance) continue;
      rank.second = *distance;
      difference.explains = name_of(symptoms[rank.first].finding->code);
      break;
    }
    ranked.emplace(rank, std::move(difference));
  }
  group.differences.clear();
  for (auto& [rank, difference] : ranked) group.differences.push_back(std::move(difference));
}

}  // namespace

void SnapshotGrouper::add(const std::string& name, Snapshot snapshot) {
  const auto [position, is_new] = m_positions.try_emplace(digest_of(snapshot), m_groups.size());
  if (is_new) m_groups.emplace_back(std::move(snapshot), Strings());
  m_groups[position->second].second.push_back(name);
}

Comparison SnapshotGrouper::compare() const {
  std::vector<const std::pair<Snapshot, Strings>*> order;
  size_t total = 0;
  for (const auto& group : m_groups) {
    order.push_back(&group);
    total += group.second.size();
  }
  std::stable_sort(order.begin(), order.end(), [](const auto* left, const auto* right) {
    return left->second.size() > right->second.size();
  });
  const auto& [first, majority] = *order.front();
  Comparison comparison;
  for (const auto* each : order) {
    const auto& [snapshot, members] = *each;
    SnapshotGroup& group = comparison.groups.emplace_back(SnapshotGroup{
        members, snapshot.report.count(Severity::error), findings_only_in(snapshot.report, first.report),
        findings_only_in(first.report, snapshot.report), differences_between(first, snapshot)});
    put_explanations_first(group);
    if (each != order.front() && 2 * majority.size() > total)
      comparison.odd.insert(comparison.odd.end(), members.begin(), members.end());
  }
  return comparison;
}

}  // namespace stackmend
