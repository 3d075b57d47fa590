#include "solve/needed_changes.h"

#include "formats/conda_spec.h"

namespace stackmend {
namespace {

using Names = std::set<std::string>;
using PackagesByKey = std::map<std::string, const RequirementBook::Entry*>;

// Pairs of a package and what it requires in vain.
std::set<std::pair<std::string, std::string>> unmet_needs_of(const PackagesByKey& packages) {
  std::set<std::pair<std::string, std::string>> unmet;
  for (const auto& [key, entry] : packages) {
    for (const RequirementBook::Need& need : entry->needs) {
      const auto found = packages.find(need.key);
      const bool is_met =
          found != packages.end() &&
          (entry->is_condas ? meets_conda_bound(found->second->version, need.specifier)
                            : meets_specifier(found->second->version, need.specifier)) != false;
      if (!is_met) unmet.emplace(key, need.key);
    }
  }
  return unmet;
}

class Bisection {
 public:
  Bisection(const RepairPlan& working, const std::vector<DoubtfulChange>& doubtful,
            const RequirementBook& book, const PlanTest& test)
      : m_working(working), m_doubtful(doubtful), m_book(book), m_test(test) {
    Names all;
    for (const DoubtfulChange& change : doubtful) all.insert(change.name);
    m_results[all] = true;
    m_unmet_anyway = unmet_needs_of(book.after(working));
    m_unmet_anyway.merge(unmet_needs_of(book.after({})));
  }

  // Each round finds the shortest start of the list that works. Its last change is needed, and the rest is
  // not.
  void run() {
    Names needed;
    for (size_t open = m_doubtful.size(); open > 0;) {
      // Mostly one change is enough, so that is asked before the rest is halved.
      if (!needed.empty() && works(needed, 0)) break;
      size_t low = 0;
      for (bool is_first = needed.empty(); low < open; is_first = false) {
        const size_t count = is_first ? 1 : (low + open) / 2;
        if (works(needed, count)) {
          open = count;
        } else {
          low = count + 1;
        }
      }
      if (open > 0) needed.insert(m_doubtful[--open].name);
    }
  }

 private:
  RepairPlan plan_with(const Names& kept) const {
    RepairPlan plan = m_working;
    for (const DoubtfulChange& each : m_doubtful) {
      const auto change = std::ranges::find(plan.changes, each.name, &PackageChange::name);
      if (kept.contains(each.name) || change == plan.changes.end()) continue;
      if (each.otherwise) {
        *change = *each.otherwise;
      } else {
        plan.changes.erase(change);
      }
    }
    return plan;
  }

  Names with_followers(Names kept) const {
    for (size_t known = SIZE_MAX; known != kept.size();) {
      known = kept.size();
      for (const auto& pair : unmet_needs_of(m_book.after(plan_with(kept)))) {
        if (m_unmet_anyway.contains(pair)) continue;
        for (const DoubtfulChange& each : m_doubtful) {
          const std::string key = normal_package_name(each.name);
          if (key == pair.first || key == pair.second) kept.insert(each.name);
        }
      }
    }
    return kept;
  }

  bool works(Names kept, size_t count) {
    for (size_t i = 0; i < count; ++i) kept.insert(m_doubtful[i].name);
    kept = with_followers(std::move(kept));
    const auto [result, is_new] = m_results.try_emplace(kept, false);
    if (is_new) result->second = m_test(plan_with(kept));
    return result->second;
  }

  const RepairPlan& m_working;
  const std::vector<DoubtfulChange>& m_doubtful;
  const RequirementBook& m_book;
  const PlanTest& m_test;
  std::set<std::pair<std::string, std::string>> m_unmet_anyway;
  std::map<Names, bool> m_results;
};

}  // namespace

void RequirementBook::learn(const PackageIndex& packages) {
  const bool is_first = m_entries.empty();
  for (const Package& package : packages.packages()) {
    const bool is_condas = package.kind == Package::Kind::conda;
    if (package.superseded) continue;
    Entry entry{normal_package_name(package.name), package.version, {}, is_condas};
    if (is_condas) {
      for (const std::string& line : package.requirements) {
        const CondaSpec spec = parse_conda_spec(line);
        entry.needs.push_back({normal_package_name(spec.name), spec.version});
      }
    } else if (packages.conda_side(&package) == nullptr) {
      for (const Requirement& each : packages.requirements_of(package))
        entry.needs.push_back({each.key(), each.specifier});
    }
    Entry& known = m_entries[{entry.key, entry.version}];
    if (known.needs.empty()) known = std::move(entry);
    if (is_first) m_first[known.key] = &known;
  }
}

std::map<std::string, const RequirementBook::Entry*> RequirementBook::after(const RepairPlan& plan) const {
  PackagesByKey packages = m_first;
  for (const PackageChange& change : plan.changes) {
    const std::string key = normal_package_name(change.name);
    const auto entry = m_entries.find({key, change.file.version});
    packages.erase(key);
    if (entry != m_entries.end()) packages[key] = &entry->second;
  }
  return packages;
}

void give_back_changes(const RepairPlan& working, const std::vector<DoubtfulChange>& doubtful,
                       const RequirementBook& book, const PlanTest& test) {
  Bisection(working, doubtful, book, test).run();
}

}  // namespace stackmend
