#include "solve/repair_choice.h"

#include "base/format.h"
#include "solve/objections.h"
#include "solve/repair/fault_search.h"
#include "solve/ruled_commands.h"

namespace stackmend::solve {
namespace {

// A fault that found no repair.
struct Stuck {
  SharedTrial trial;
  const Cause* fault = nullptr;
  Mending mending;
};

// Root cause first. One that found no repair gets another try once something else has changed.
SharedTrial mend_in_turn(SharedTrial trial, std::vector<Stuck>& stuck) {
  constexpr size_t k_most_moves = 50;
  for (size_t moves = 0; moves < k_most_moves;) {
    const auto tries_at = [&](const Cause& fault) {
      size_t tries = 0;
      for (const Stuck& each : stuck) {
        if (is_same_fault(each.fault->finding, fault.finding)) tries += each.trial == trial ? 2 : 1;
      }
      return tries;
    };
    const Causes& errors = trial->errors();
    const auto next = std::min_element(
        errors.begin(), errors.end(),
        [&](const Cause& left, const Cause& right) { return tries_at(left) < tries_at(right); });
    if (next == errors.end() || tries_at(*next) >= 2) break;
    Mending mending = mend(trial, *next);
    if (mending.trial) {
      trial = std::move(mending.trial);
      ++moves;
    } else {
      stuck.push_back({trial, &*next, std::move(mending)});
    }
  }
  return trial;
}

// Where one package is behind on several others, a release of that one may mend it all.
SharedTrial try_one_for_all(const SharedTrial& start, const SharedTrial& end) {
  std::vector<const Cause*> mended;
  for (const Cause& error : start->errors()) {
    if (!end->has_error(error)) mended.push_back(&error);
  }
  if (mended.size() < 2 || end->net_move().changes.size() < 2) return end;
  for (const Package* package : {mended.front()->provider, mended.front()->user}) {
    const auto involves = [&](const Cause* each) {
      return each->provider == package || each->user == package;
    };
    if (package == nullptr || !std::all_of(mended.begin(), mended.end(), involves)) continue;
    if (SharedTrial trial = mend_all_with(start, *package, mended)) return trial;
  }
  return end;
}

// The part of the plan that the fault goes with, and whatever that part needed in turn.
Remedy part_for(const Cause& fault, const Trial& end, const RepairPlan& plan) {
  std::vector<const Trial*> steps;
  for (const Trial* each = &end; each->earlier() != nullptr; each = each->earlier())
    steps.insert(steps.begin(), each);
  const Trial& start = *steps.front()->earlier();
  const auto is_known = [&](const Cause& error) { return start.has_error(error); };
  Strings names;
  for (const Trial* step : steps) {
    if (step->has_error(fault)) continue;
    for (const PackageChange& change : step->move().changes) names.push_back(change.name);
    for (const SetVariable& change : step->move().variables) names.push_back(change.name);
    if (std::all_of(step->errors().begin(), step->errors().end(), is_known)) break;
  }
  RepairPlan part;
  Strings words;
  for (const PackageChange& change : plan.changes) {
    if (!includes(names, change.name)) continue;
    part.changes.push_back(change);
    words.push_back(change.summary());
  }
  for (const SetVariable& change : plan.variables) {
    if (!includes(names, change.name)) continue;
    part.variables.push_back(change);
    words.push_back((change.value ? "set " : "unset ") + change.name);
  }
  const bool has_one_reason = words.size() == 1 && !part.changes.empty();
  return {list_some(words) + (has_one_reason ? ": " + part.changes.front().reason : ""), true,
          part.actions()};
}

void sort_findings(const Trial& start, const Trial& end, RepairPlan& plan) {
  plan.report = start.report();
  // Errors come first in both, in one order.
  for (size_t i = 0; i < start.errors().size(); ++i) {
    Finding& finding = plan.report.findings[i];
    if (end.has_error(start.errors()[i])) {
      plan.remaining.push_back(finding);
      continue;
    }
    put_first(finding, part_for(start.errors()[i], end, plan));
    plan.mended.push_back(finding);
  }
}

void note_stale_pins(const InstallRules& rules, RepairPlan& plan) {
  for (PackageChange& change : plan.changes) {
    if (change.kind != PackageChange::Kind::replace) continue;
    if (const std::optional<Rule> pin =
            stale_pin_against(rules, normal_package_name(change.name), change.file.version))
      change.reason += compose("; {}, which the installed version did not meet either", pin->text());
  }
}

std::optional<Finding> describe_unpublished(const std::string& key, const AvailableReleases& available) {
  std::optional<Finding> finding;
  const std::vector<Finding> known = available.obstacles();
  if (std::any_of(known.begin(), known.end(), [&](const Finding& each) { return each.subject == key; }) ||
      unread_setting_for(available.sources.rules, key))
    return finding;
  available.attempt(key, [&] {
    const bool has_any = !available.sources.releases.files_of(key).empty();
    const auto tied = available.sources.rules.tied_indexes.find(key);
    const std::string reason =
        tied == available.sources.rules.tied_indexes.end() ? "" : ", as " + tied->second.rule.text();
    finding = {
        .code = Code::no_wheel,
        .subject = key,
        .summary =
            compose("no version of {} was found{}; {}{}", key, has_any ? " for this Python and platform" : "",
                    available.sources.releases.describe_search(key), reason),
        .remedies = {{reason.empty() ? "name the place that it came from with --index-url or --find-links"
                                     : "publish a version that fits there, or change that source"}}};
  });
  return finding;
}

std::optional<Rule> rule_against(const PackageChange& change, const Trial& start) {
  const AvailableReleases& available = start.available();
  std::optional<Rule> rule;
  if (change.kind == PackageChange::Kind::remove) return rule;
  if (change.installer.kind != Installer::Kind::conda) {
    available.attempt(change.name, [&] { rule = available.objection(change.file); });
    return rule;
  }
  rule = pin_against(available.sources.rules, normal_package_name(change.name), change.file.version, true);
  const Package* old = start.packages().python_side(start.packages().find_conda(change.name));
  return rule || old == nullptr ? rule
                                : pin_against(available.sources.rules, old->key, change.file.version, true);
}

// A rule is blamed only if the fault would be mended without it. `free` is the same start with the limits
// lifted.
std::optional<Finding> describe_blocking_rule(const Cause& fault, const SharedTrial& free) {
  const auto same = std::ranges::find_if(
      free->errors(), [&](const Cause& each) { return is_same_fault(each.finding, fault.finding); });
  const SharedTrial mended = same == free->errors().end() ? nullptr : mend(free, *same).trial;
  std::optional<Finding> finding;
  for (const PackageChange& change : mended ? mended->net_move().changes : Changes()) {
    const std::optional<Rule> rule = rule_against(change, *free);
    if (!rule) continue;
    if (!finding) {
      finding = {.code = Code::requirement_conflict,
                 .subject = change.name,
                 .summary = compose("the repair is to {}, but {}", change.summary(), rule->text()),
                 .remedies = {
                     {compose("if {} {} is acceptable, change {} to admit it, and run `stackmend fix` again",
                              change.name, change.file.version, rule->place())}}};
    }
    finding->evidence.push_back(evidence_of(*rule));
  }
  return finding;
}

void explain_the_rest(std::vector<Stuck> stuck, const Trial& end,
                      const std::function<SharedTrial()>& without_limits, RepairPlan& plan) {
  const AvailableReleases& available = end.available();
  std::erase_if(stuck, [&](const Stuck& each) { return !end.has_error(*each.fault); });
  const SharedTrial free = !stuck.empty() && available.has_met_a_limit() ? without_limits() : nullptr;
  std::vector<const Cause*> blocked;
  for (const Cause& error : end.errors()) {
    const std::optional<Finding> finding = free ? describe_blocking_rule(error, free) : std::nullopt;
    if (!finding) continue;
    blocked.push_back(&error);
    const auto is_same = [&](const Finding& each) { return each.summary == finding->summary; };
    if (std::ranges::none_of(plan.obstacles, is_same)) plan.obstacles.push_back(*finding);
  }
  for (const Finding& obstacle : available.obstacles()) {
    // A package that was passed over for its origin is no news once another route was found.
    if (!stuck.empty() || obstacle.code != Code::no_wheel) plan.obstacles.push_back(obstacle);
  }
  Strings unpublished;
  for (const Stuck& each : stuck) {
    if (std::ranges::any_of(
            blocked, [&](const Cause* cause) { return is_same_fault(cause->finding, each.fault->finding); }))
      continue;
    const Mending& mending = each.mending;
    if (!mending.unpublished.empty()) add_once(unpublished, mending.unpublished);
    if (!mending.reasons.empty())
      add_once(plan.unknown,
               Unknown{"a repair for " + each.fault->finding.subject, join(mending.reasons, "; ")});
  }
  for (const std::string& key : unpublished) {
    if (std::optional<Finding> finding = describe_unpublished(key, available))
      plan.obstacles.push_back(*finding);
  }
  for (Finding& obstacle : plan.obstacles)
    obstacle.severity = stuck.empty() ? Severity::warning : Severity::error;
  for (const std::string& complaint : available.sources.releases.complaints())
    plan.unknown.push_back({"the versions of an index", complaint});
}

}  // namespace
}  // namespace stackmend::solve

namespace stackmend {

void route_changes(const InstallRules& rules, RepairPlan& plan) {
  for (PackageChange& change : plan.changes) {
    if (change.kind == PackageChange::Kind::remove) {
      plan.lock_file = rules.lock_file;
      continue;
    }
    InstallPackages command{change.installer, {}, change.kind == PackageChange::Kind::reinstall};
    route_command(rules, change.name, command);
    change.installer = command.installer;
    change.options = std::move(command.options);
    if (!command.reinstall &&
        is_reverted_by_lock(rules, normal_package_name(change.name), "==" + change.file.version))
      plan.lock_file = rules.lock_file;
  }
}

void put_first(Finding& finding, Remedy remedy) {
  const auto names_in = [](const Remedy& each) {
    Strings names;
    for (const Action& action : each.actions) {
      const InstallPackages* install = std::get_if<InstallPackages>(&action);
      for (const std::string& line : install != nullptr ? install->requirements : Strings())
        names.push_back(normal_package_name(line.substr(0, line.find_first_of("<>=!~ "))));
    }
    return names;
  };
  const Strings names = names_in(remedy);
  const auto same = std::find_if(finding.remedies.begin(), finding.remedies.end(),
                                 [&](const Remedy& each) { return each.actions == remedy.actions; });
  // For a variable, the diagnosis has the better words.
  if (same != finding.remedies.end() && names.empty()) remedy = *same;
  std::erase_if(finding.remedies, [&](const Remedy& each) {
    return each.actions == remedy.actions ||
           (!names.empty() && (each.needs_search || names_in(each) == names));
  });
  finding.remedies.insert(finding.remedies.begin(), std::move(remedy));
}

RepairPlan choose_repair(const Machine& machine, const Target& target, const CheckOptions& options,
                         const RepairSources& sources) {
  if (!target.python) return {.report = check(machine, {target}, options)};
  const solve::AvailableReleases available(sources);
  const auto start = std::make_shared<const solve::Trial>(machine, target, options, available);
  std::vector<solve::Stuck> stuck;
  const solve::SharedTrial end = solve::try_one_for_all(start, solve::mend_in_turn(start, stuck));

  solve::Move move = end->net_move();
  RepairPlan plan{std::move(move.changes), std::move(move.variables)};
  for (PackageChange& change : plan.changes) {
    ReleaseFile& file = change.file;
    if (change.kind != PackageChange::Kind::remove && file.kind != ReleaseFile::Kind::conda && !file.size)
      available.attempt(file.name, [&] { file.size = sources.releases.open(file)->size(); });
  }
  solve::note_stale_pins(sources.rules, plan);
  solve::sort_findings(*start, *end, plan);
  route_changes(sources.rules, plan);
  const solve::AvailableReleases free_available(sources, solve::AvailableReleases::Limits::lifted);
  const auto without_limits = [&] {
    return std::make_shared<const solve::Trial>(machine, target, options, free_available);
  };
  solve::explain_the_rest(std::move(stuck), *end, without_limits, plan);
  available.tell("");
  return plan;
}

}  // namespace stackmend
