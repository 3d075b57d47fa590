#include "logs/ranking.h"

#include <span>

#include "base/format.h"
#include "knowledge/codes.h"
#include "logs/traceback.h"
#include "logs/wording.h"

namespace stackmend {
namespace {

constexpr size_t k_further_lines_quoted = 2;

using Fate = Sighting::Fate;
using Rank = RuleOutcome::Rank;
using Role = RuleOutcome::Role;

struct Suspect {
  const Sighting* sighting;
  Severity severity;
  Rank rank;
  const Sighting* success = nullptr;  // the later line that cancels it
  bool is_explained = false;          // by an earlier suspect
  bool is_aside = false;              // the run went on, and ended for another reason

  const RuleOutcome& outcome() const { return *sighting->outcome; }
  bool is_error() const { return severity == Severity::error; }
  bool is_program_error() const { return outcome().code == Code::program_error; }
};

Suspect suspect_of(const Sighting& sighting) {
  Severity severity = sighting.outcome->severity;
  if (severity == Severity::error && sighting.is_hedged && sighting.outcome->soft)
    severity = Severity::warning;
  return {.sighting = &sighting, .severity = severity, .rank = sighting.outcome->rank};
}

// A tool's success cancels what went wrong since that tool started, unless it gave up in between.
std::vector<Suspect> suspects_of(const std::vector<Sighting>& sightings) {
  std::vector<Suspect> suspects;
  std::map<std::pair<std::string, std::string>, size_t> started;  // by log and tool: its first suspect
  for (const Sighting& sighting : sightings) {
    const Role role = sighting.outcome->role;
    const std::pair run(sighting.log, sighting.outcome->tool);
    if (role == Role::fault && !sighting.is_probe) suspects.push_back(suspect_of(sighting));
    if (role == Role::start) started.emplace(run, suspects.size());
    if (role == Role::success && started.contains(run)) {
      for (Suspect& suspect : std::span(suspects).subspan(started[run])) {
        if (suspect.severity == Severity::note || suspect.outcome().lasting) continue;
        suspect.severity = Severity::note;
        suspect.success = &sighting;
      }
    }
    if (role == Role::success || role == Role::failure) started.erase(run);
  }
  return suspects;
}

// A warning becomes the cause when a failure of a kind that it `explains` follows.
void link_causes(std::vector<Suspect>& suspects, bool has_failed) {
  const bool is_unexplained =
      has_failed && std::none_of(suspects.begin(), suspects.end(), [](const Suspect& each) {
        return each.is_error() || each.is_program_error();
      });
  for (auto cause = suspects.rbegin(); cause != suspects.rend(); ++cause) {
    const RuleOutcome& rule = cause->outcome();
    const bool explains_nothing = rule.explains.empty() && !rule.explains_any_failure;
    if (explains_nothing || (cause->severity == Severity::note && !cause->is_program_error())) continue;
    if (is_unexplained && !cause->is_program_error() && rule.explains_any_failure)
      cause->severity = Severity::error;
    for (Suspect& later : std::span(cause.base(), suspects.end())) {
      if (!later.is_error() || !includes(rule.explains, later.outcome().code)) continue;
      later.is_explained = true;
      if (cause->is_program_error()) {
        later.severity = Severity::note;
      } else {
        cause->severity = Severity::error;
        cause->rank = std::min(cause->rank, later.rank);
      }
    }
  }
}

// A package that warns that its binary does not load, and then fails on a name, has named the cause itself.
void link_warnings_of_failing_packages(std::vector<Suspect>& suspects) {
  for (auto warning = suspects.begin(); warning != suspects.end(); ++warning) {
    const bool is_softened = warning->sighting->is_hedged && warning->outcome().soft;
    if (!is_softened || warning->severity != Severity::warning) continue;
    const std::string module = installed_module(before(warning->sighting->shown, ".py:"));
    for (Suspect& later : std::span(warning + 1, suspects.end())) {
      if (module.empty() || !later.is_error() || later.rank < Rank::generic) continue;
      if (later.sighting->field("package") != before(module, ".")) continue;
      warning->severity = Severity::error;
      later.is_explained = true;
    }
  }
}

// The best account of the exception that ended the run.
const Suspect* fatal_suspect(const std::vector<Suspect>& suspects) {
  const auto order = [](const Suspect& each) { return std::pair(each.is_program_error(), each.rank); };
  const Suspect* best = nullptr;
  for (const Suspect& each : suspects) {
    const bool is_failure = (each.is_error() && !each.sighting->is_hedged) || each.is_program_error();
    if (each.sighting->fate == Fate::fatal && is_failure && (best == nullptr || order(each) < order(*best)))
      best = &each;
  }
  return best;
}

// Whether a fault that the process outlived can still be why it died.
bool may_lead_to(const Suspect& earlier, const Suspect& fatal) {
  const Code code = earlier.outcome().code.value();
  const Code fatal_code = fatal.outcome().code.value();
  if (earlier.rank == Rank::root || includes(earlier.outcome().explains, fatal_code)) return true;
  if (fatal.rank == Rank::symptom || fatal.is_explained) return true;
  if (fatal.is_program_error()) {
    // A name that is not defined, or a division by the number of GPUs, only looks like the program's own.
    return fatal.rank >= Rank::generic && (!earlier.sighting->is_hedged || has_trait(code, Trait::of_driver));
  }
  const std::string& family = facts_of(code).family;
  const std::string& fatal_family = facts_of(fatal_code).family;
  if (family == "GPU") return is_one_of(fatal_family, {"GPU", "loading"});
  if (family == "Python") return earlier.rank < fatal.rank && is_one_of(fatal_family, {"Python", "loading"});
  return true;
}

// The exception that ended the process outranks what the process had outlived.
void set_aside_survived(std::vector<Suspect>& suspects) {
  const Suspect* fatal = fatal_suspect(suspects);
  if (fatal == nullptr) return;
  for (Suspect& each : suspects) {
    const Sighting& seen = *each.sighting;
    const bool was_only_reported =
        seen.line < fatal->sighting->line && (seen.is_hedged || each.outcome().lasting);
    const bool was_survived = seen.fate == Fate::survived || (seen.fate == Fate::other && was_only_reported);
    if (!each.is_error() || !was_survived || may_lead_to(each, *fatal)) continue;
    each.is_aside = true;
    if (fatal->is_program_error()) each.severity = Severity::warning;
  }
}

// When one process of a job dies, the others fail for want of it.
void link_followers(std::vector<Suspect>& suspects) {
  const Suspect* fatal = fatal_suspect(suspects);
  const bool is_own_fault = fatal != nullptr && fatal->is_program_error();
  const bool is_known = fatal != nullptr && (is_own_fault || fatal->rank != Rank::symptom);
  const bool is_unknown = fatal == nullptr;
  const auto is_follower = [](const Suspect& each) { return each.sighting->fate == Fate::follower; };
  for (Suspect& each : suspects) {
    if (!is_known || !is_follower(each) || !each.is_error() || each.rank == Rank::root) continue;
    each.is_explained = true;
    if (is_own_fault) each.severity = Severity::note;
  }
  if (is_unknown)
    std::erase_if(suspects,
                  [&](const Suspect& each) { return is_follower(each) && each.rank == Rank::symptom; });
}

LogFinding finding_of(const Suspect& suspect) {
  LogFinding result = word_finding(*suspect.sighting, suspect.severity);
  Finding& finding = result.finding;
  if (suspect.success != nullptr) {
    finding.summary = compose("harmless, because {} went on to succeed: {}", suspect.success->outcome->tool,
                              finding.summary);
    finding.evidence = {finding.evidence.front(), quote(*suspect.success, "the later success")};
    finding.remedies.clear();
    result.candidates.clear();
  } else if (suspect.is_error() && suspect.outcome().severity == Severity::warning) {
    finding.confidence = std::max(finding.confidence, Confidence::likely);
  }
  return result;
}

void absorb(Finding& cause, const Finding& other) {
  const auto is_quote = [](const Evidence& each) { return !each.excerpt.empty(); };
  const auto is_same = [&](const Evidence& each) {
    const Evidence& added = other.evidence.front();
    return each.excerpt == added.excerpt || (each.line == added.line && each.path == added.path) ||
           each.text.ends_with(other.summary);
  };
  std::vector<Evidence>& evidence = cause.evidence;
  if (other.summary == cause.summary || std::any_of(evidence.begin(), evidence.end(), is_same)) return;
  if (static_cast<size_t>(std::count_if(evidence.begin(), evidence.end(), is_quote)) > k_further_lines_quoted)
    return;
  evidence.push_back(other.evidence.front());
  evidence.back().text = (other.code == cause.code ? "also: " : "with it: ") + other.summary;
}

// A note that is explained follows from the program's own mistake, before which there may be warnings.
std::vector<LogFinding>::iterator explaining(std::vector<LogFinding>& findings, const Suspect& suspect) {
  if (suspect.severity != Severity::note) return findings.begin();
  return std::ranges::find(findings, Code::program_error,
                           [](const LogFinding& each) { return each.finding.code; });
}

}  // namespace

std::vector<LogFinding> rank_sightings(const std::vector<Sighting>& sightings, bool has_failed) {
  std::vector<Suspect> suspects = suspects_of(sightings);
  link_warnings_of_failing_packages(suspects);
  link_followers(suspects);
  link_causes(suspects, has_failed);
  set_aside_survived(suspects);
  std::stable_sort(suspects.begin(), suspects.end(), [](const Suspect& a, const Suspect& b) {
    const auto order = [](const Suspect& each) {
      return std::tuple(each.severity, each.is_aside, each.is_explained, !each.is_program_error(), each.rank);
    };
    return order(a) < order(b);
  });

  std::vector<LogFinding> findings;
  for (const Suspect& suspect : suspects) {
    const Suspect& first = suspects.front();
    if (suspect.is_program_error() && first.is_error()) continue;
    LogFinding next = finding_of(suspect);
    auto cause = std::find_if(findings.begin(), findings.end(), [&](const LogFinding& each) {
      const Finding& earlier = each.finding;
      if (earlier.severity == Severity::error && earlier.evidence[0].line == suspect.sighting->line)
        return true;
      if (earlier.code != next.finding.code) return false;
      return earlier.subject == next.finding.subject ||
             (earlier.severity == suspect.severity && earlier.code != Code::harmless_message);
    });
    const bool follows = suspect.is_explained ||
                         (suspect.rank >= Rank::generic && suspect.rank > first.rank && !suspect.is_aside);
    if (cause == findings.end() && (suspect.is_error() || suspect.is_explained) && follows)
      cause = explaining(findings, suspect);
    if (cause == findings.end()) {
      findings.push_back(std::move(next));
    } else {
      absorb(cause->finding, next.finding);
      cause->clues.push_back(std::move(next.clues.front()));
    }
  }
  return findings;
}

}  // namespace stackmend
