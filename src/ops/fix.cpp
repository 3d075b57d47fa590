#include "base/error.h"
#include "base/format.h"
#include "ops/common/check_options.h"
#include "ops/common/diagnosis.h"
#include "ops/common/examined_machine.h"
#include "ops/common/gpu_facts.h"
#include "ops/common/live_imports.h"
#include "ops/common/releases.h"
#include "ops/output.h"
#include "ops/platform_options.h"
#include "ops/repair/repair_attempt.h"
#include "ops/repair/repair_dialogue.h"
#include "ops/repair/trust_repair.h"
#include "ops/repair/unfinished_repair.h"
#include "repair/hand_changes.h"
#include "repair/repair_error.h"
#include "report/repair_report.h"
#include "solve/opam_repair.h"

namespace stackmend {
namespace {

// Each plan that a real import refutes costs an installation.
constexpr size_t k_most_plans = 3;

class Fixer {
 public:
  Fixer(const RepairTask& task, const RepairSite& site, Journal& journal)
      : m_task(task),
        m_site(site),
        m_journal(journal),
        m_python(task.target.python ? &*task.target.python : nullptr),
        m_releases(task.machine, m_python, task.arguments),
        m_known_repairs(journal.records().size()) {
    if (m_python != nullptr && m_python->kind == PythonEnvironment::Kind::conda)
      m_conda.emplace(task.machine, *m_python, task.arguments.has("--offline"));
  }

  RepairOutcome run() {
    RepairOutcome outcome = next_plan();
    for (size_t tried = 1; outcome.kind == RepairOutcome::Kind::planned && try_out(outcome); ++tried) {
      if (tried == k_most_plans || !exclude_releases_of(outcome.plan)) break;
      RepairOutcome next = next_plan();
      if (next.kind != RepairOutcome::Kind::planned) break;
      tell_progress(compose("rolled back: {}", before(outcome.why, "\n")));
      outcome = std::move(next);
    }
    return outcome;
  }

 private:
  Report diagnose() const { return check(m_task.machine, {m_task.target}, m_task.options); }

  RepairPlan choose() const {
    if (m_python == nullptr) return choose_opam_repair(m_task.machine, m_task.target, diagnose());
    RepairSources sources = repair_sources(m_task.machine, m_task.target, m_releases);
    sources.conda = m_conda ? &*m_conda : nullptr;
    sources.excluded = m_excluded;
    // Reading every file of a package is worth it only once a plan is about to change it.
    for (;;) {
      RepairPlan plan = choose_repair(m_task.machine, m_task.target, m_task.options, sources);
      const size_t known = sources.kept.size();
      for (const PackageChange& change : plan.changes) {
        const Package* package = package_changed_by(*m_python, change);
        if (package == nullptr) continue;
        if (sources.kept.contains(package->key)) throw RepairError(sources.kept[package->key]);
        if (auto reason = hand_change_in(*package, change, plan.mended, *m_python, m_site.folder))
          sources.kept.emplace(package->key, std::move(*reason));
      }
      if (sources.kept.size() > known) continue;
      for (const auto& [key, reason] : sources.kept) plan.left_alone.push_back(reason);
      return plan;
    }
  }

  RepairOutcome next_plan() const {
    RepairOutcome outcome{.why = reason_to_refuse(m_task.machine, m_task.target, m_site)};
    try {
      if (outcome.why.empty()) outcome.plan = choose();
    } catch (const RepairError& error) {
      outcome.why = error.what();
    }
    Report& report = outcome.report = outcome.why.empty() ? outcome.plan.report : diagnose();
    plan_gpu_remedies(m_task.machine, {m_task.target}, m_task.options.gpu.get(), report);
    follow_install_rules(m_task.machine, {&m_task.target, 1}, m_task.arguments, report);
    report.findings.insert(report.findings.end(), outcome.plan.obstacles.begin(),
                           outcome.plan.obstacles.end());
    std::ranges::stable_sort(report.findings, {}, &Finding::severity);
    report.unknown.insert(report.unknown.begin(), outcome.plan.unknown.begin(), outcome.plan.unknown.end());
    if (report.count(Severity::error) == 0) {
      outcome.why = "there is no error to repair";
    } else if (!outcome.why.empty()) {
      outcome.kind = RepairOutcome::Kind::refused;
    } else if (outcome.plan.is_empty() && !outcome.plan.left_alone.empty()) {
      outcome.kind = RepairOutcome::Kind::refused;
      outcome.why = join(outcome.plan.left_alone, "\n");
    } else if (outcome.plan.is_empty()) {
      outcome.kind = RepairOutcome::Kind::none_found;
      outcome.why = outcome.plan.obstacles.empty()
                        ? "no repair is safe to make without you; the steps are above"
                        : outcome.plan.obstacles.front().summary;
    } else {
      outcome.kind = RepairOutcome::Kind::planned;
    }
    return outcome;
  }

  // Returns whether other releases are worth a try.
  bool try_out(RepairOutcome& outcome) {
    try {
      const std::string refusal = reason_to_refuse(m_task.machine, m_task.target, m_site, outcome.plan);
      if (!refusal.empty()) throw RepairError(refusal);
      const RepairSteps steps(m_task, outcome.plan, m_releases.client, m_conda ? &*m_conda : nullptr);
      if (steps.activation() && steps.activation()->is_in_place()) {
        outcome.activation = steps.activation()->command(m_python->conda_program);
        throw RepairError("an earlier repair has already put these variables right, on activation");
      }
      outcome.packages = steps.packages();
      show(m_task.arguments, [&](Page& page) { render_repair_plan(outcome, page); });
      outcome.why = refusal_to("Apply it?", m_task.arguments);
      if (!outcome.why.empty()) return false;
      lock_journal(m_journal);
      if (m_journal.records().size() != m_known_repairs)
        throw RepairError("another repair has been made in the meantime; run `stackmend fix` again");
      const bool is_refuted = attempt_repair(m_task, m_site, steps, m_journal, outcome);
      m_known_repairs += is_refuted ? 1 : 0;
      return is_refuted;
    } catch (const RepairError& error) {
      outcome.kind = RepairOutcome::Kind::refused;
      outcome.why = error.what();
    } catch (const FileError& error) {
      outcome.kind = RepairOutcome::Kind::failed;
      outcome.why = error.what();
    }
    return false;
  }

  bool exclude_releases_of(const RepairPlan& plan) {
    const size_t known = m_excluded.size();
    for (const PackageChange& change : plan.changes) {
      if (change.kind != PackageChange::Kind::remove)
        add_once(m_excluded, change.name + "==" + change.file.version);
    }
    return m_python != nullptr && m_excluded.size() > known;
  }

  const RepairTask& m_task;
  const RepairSite& m_site;
  Journal& m_journal;
  const PythonEnvironment* m_python;
  Releases m_releases;
  std::optional<CondaTool> m_conda;
  size_t m_known_repairs;
  Strings m_excluded;
};

// Nothing may be read from an environment that another repair is changing, or has left half way.
// Returns why that stands in the way, if it does.
std::optional<std::string> clear_the_way(Journal& journal, const ExaminedMachine& examined,
                                         const Arguments& arguments) {
  try {
    lock_journal(journal);
    const std::optional<RepairRecord> last = journal.last_to_undo();
    if (!last || !last->is_unfinished()) return std::nullopt;
    const std::vector<Target> targets = examined.targets(arguments.operands);
    const CheckOptions options = check_options_for(examined.machine(), targets, {}, arguments);
    settle_unfinished_repair({arguments, examined.machine(), targets[0], options}, journal, *last);
  } catch (const RepairError& error) {
    return error.what();
  } catch (const FileError& error) {
    return error.what();
  }
  return std::nullopt;
}

int print_outcome(const RepairOutcome& outcome, const Arguments& arguments) {
  if (arguments.has("--json")) {
    write_to(Stream::output, render_repair_json(outcome));
  } else {
    Strings undo = {"stackmend", "undo"};
    undo.insert(undo.end(), arguments.operands.begin(), arguments.operands.end());
    if (arguments.has("--root")) undo.insert(undo.end(), {"--root", arguments.value("--root")});
    show(arguments,
         [&](Page& page) { render_repair_result(outcome, arguments.has("--verbose"), undo, page); });
  }
  const bool is_settled =
      outcome.kind == RepairOutcome::Kind::repaired || outcome.kind == RepairOutcome::Kind::not_needed;
  if (outcome.kind == RepairOutcome::Kind::incomplete && outcome.report.is_undecided())
    return k_undecided_status;
  return is_settled ? outcome.report.exit_status() : 1;
}

int run_fix(const Arguments& arguments) {
  if (arguments.operands.size() > 1) throw InputError("`fix` repairs one environment at a time");
  const Strings imports = imports_of(arguments);
  time_limit_of(arguments);
  const ExaminedMachine examined(arguments, read_given_platform(arguments));
  const Machine& machine = examined.machine();
  std::vector<Target> targets = examined.targets(arguments.operands);

  const RepairSite site = site_of(machine, targets[0]);
  Journal journal(examined.root() + site.folder);
  if (journal.exists()) {
    if (std::optional<std::string> obstacle = clear_the_way(journal, examined, arguments))
      return print_outcome({.kind = RepairOutcome::Kind::refused, .why = std::move(*obstacle)}, arguments);
    targets = examined.targets(arguments.operands);
  }
  const CheckOptions options = check_options_for(machine, targets, imports, arguments);
  const RepairTask task{arguments, machine, targets[0], options};
  if (const std::optional<RepairOutcome> outcome = repair_quarantine(task, examined.root(), journal))
    return print_outcome(*outcome, arguments);
  RepairOutcome outcome = Fixer(task, site, journal).run();
  name_unfinished_repair(examined, targets[0], outcome.report);
  return print_outcome(outcome, arguments);
}

}  // namespace

Command fix_command() {
  return {
      .name = "fix",
      .summary = "Make the smallest repair, prove it by the real import, and keep a journal for `undo`",
      .operands = "[TARGET]",
      .operand_help = "A venv, conda prefix, Python or opam switch; the default is the active environment",
      .options = with_gpu_options(with_platform_options(with_release_options(
          {{"--dry-run", "", "Only show the repair"},
           {"-y,--yes", "", "Do not ask"},
           {"--import", "MODULE", "Repair only what this import needs; repeat it for several, in order"},
           {"--time-limit", "SECONDS", "For each real import of the proof (default: 120)"},
           {"--trust", "", "Lift macOS's quarantine from the files that it refuses; they are listed first"},
           ExaminedMachine::root_option()}))),
      .examples =
          "  stackmend fix                             repair the active environment, after asking\n"
          "  stackmend fix .venv --dry-run             only show the repair\n"
          "  stackmend fix --import torch --yes        unattended, and only what `import torch` needs\n"
          "  stackmend fix --offline --find-links DIR  from a folder of wheels",
      .run = run_fix,
      .exit_status =
          "0 no error is left, 1 one is, also after a dry run, 2 wrong usage or unreadable input, 3 an "
          "import of the proof could not be decided"};
}

}  // namespace stackmend
