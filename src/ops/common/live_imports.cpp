#include "ops/common/live_imports.h"

#include <utility>

#include "base/error.h"
#include "base/format.h"
#include "base/identifier.h"
#include "base/path.h"
#include "base/task_queue.h"
#include "diagnose/check.h"
#include "diagnose/live_verdict.h"
#include "host/watched_command.h"
#include "logs/explain_run.h"
#include "logs/log_scanner.h"
#include "logs/traceback.h"
#include "probe/live_probe.h"

namespace stackmend {
namespace {

// A loose script or a stray `tests` directory is nothing that a user imports, and may do anything when run.
Strings installed_imports(const PythonEnvironment& environment, const Machine& machine) {
  Strings names;
  for (const Package& package : environment.packages) {
    if (package.superseded || package.kind != Package::Kind::python) continue;
    for (const std::string& name : package.top_level) {
      const bool is_package = machine.files.is_file(join_path(package.directory, name + "/__init__.py"));
      const bool is_stray = name.starts_with('_') ||
                            is_one_of(name, {"test", "tests", "docs", "examples", "benchmarks", "scripts"});
      const bool is_namesake = lower(replace_all(name, "_", "-")) == package.key;
      if (is_namesake || (is_package && !is_stray)) add_once(names, name);
    }
  }
  return names;
}

// The module in which a finding says that the fault strikes.
std::string module_of(const Finding& finding) {
  for (const Evidence& each : finding.evidence) {
    const std::string module =
        each.path.ends_with(".py") && each.line != 0 ? installed_module(each.path) : "";
    if (!module.empty()) return module;
  }
  return "";
}

void try_import(LiveImport& trial, const Machine& machine, const std::string& python,
                std::chrono::seconds time_limit) {
  const Strings command = {python, "-B", "-c", "import " + trial.modules};
  const LiveProbe probe;
  const ChildResult result = run_child({.arguments = command,
                                        .variables = probe.variables_for(command, machine.variables),
                                        .time_limit = time_limit});
  const bool has_run = result.end.kind == ChildEnd::Kind::exited || is_crash(result.end);
  trial.ending = result.end.describe();
  trial.outcome = LiveImport::Outcome::undecided;
  if (!has_run) return;
  trial.outcome = result.end.succeeded() ? LiveImport::Outcome::worked : LiveImport::Outcome::failed;
  trial.diagnosis = explain_run({.name = "import " + trial.modules,
                                 .output = scan_log(result.output + "\n" + result.errors),
                                 .processes = probe.processes(),
                                 .has_failed = !result.end.succeeded(),
                                 .crash_signal = is_crash(result.end) ? signal_name(result.end.number) : "",
                                 .audience = trial.is_for_others ? Audience::others : Audience::user},
                                machine);
}

}  // namespace

std::vector<LiveImport> plan_live_imports(const Report& report, const Machine& machine, const Target& target,
                                          const Strings& imports) {
  if (!imports.empty()) return {{.modules = join(imports, ", "), .is_asked_for = true}};
  std::vector<LiveImport> trials;
  for (const std::string& name : installed_imports(*target.python, machine))
    trials.push_back({.modules = name});
  for (const Finding& finding : report.findings) {
    const std::string module = finding.severity == Severity::error ? module_of(finding) : "";
    const auto planned = std::find_if(trials.begin(), trials.end(),
                                      [&](const LiveImport& each) { return each.modules == module; });
    (planned == trials.end() ? trials.emplace_back(LiveImport{.modules = module}) : *planned)
        .predictions.push_back(finding);
  }
  std::erase_if(trials, [](const LiveImport& each) { return !is_module_name(each.modules); });
  return trials;
}

void run_live_imports(std::vector<LiveImport>& trials, const Machine& machine, const Target& target,
                      std::chrono::seconds time_limit) {
  parallel_for(trials.size(), [&](size_t i) {
    try_import(trials[i], machine, target.python->interpreter.path, time_limit);
  });
}

void confirm_live(Report& report, const Diagnoser& diagnoser, std::chrono::seconds time_limit,
                  bool is_for_others) {
  const Machine& machine = diagnoser.machine();
  const std::vector<Target>& targets = diagnoser.targets();
  if (machine.is_foreign)
    throw FieldError({RequestField::live}, " runs the target's Python, so it cannot be used with --root");
  for (const Target& target : targets) {
    if (target.kind != Target::Kind::python) {
      report.unknown.push_back({"a live run of " + target.path,
                                "--live only imports; start a program with `stackmend run --`",
                                /*is_decisive=*/true});
      continue;
    }
    if (target.os != machine.os || target.python->interpreter.is_assumed)
      throw FieldError({RequestField::live},
                       compose(" runs the target's Python, and that of {} cannot run here", target.path));
    // An import that works in one environment refutes nothing in another.
    const std::string label = label_among(targets, target);
    std::vector<Finding> others;
    for (Finding& finding : std::exchange(report.findings, {}))
      (finding.fault.target == label ? report.findings : others).push_back(std::move(finding));
    std::vector<LiveImport> trials = plan_live_imports(report, machine, target, diagnoser.options().imports);
    for (LiveImport& trial : trials) trial.is_for_others = is_for_others;
    run_live_imports(trials, machine, target, time_limit);
    const std::vector<Unknown> of_all_targets = report.unknown;
    weigh_live_imports(report, trials);
    // Nor does it settle what is open about another.
    if (targets.size() > 1) std::ranges::copy(of_all_targets, report.unknown.begin());
    for (Finding& finding : report.findings) label_with_target(finding, targets, target);
    report.findings.insert(report.findings.begin(), others.begin(), others.end());
    put_gravest_first(report.findings);
  }
}

}  // namespace stackmend
