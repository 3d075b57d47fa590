#include "ops/run.h"

#include "ops/common/examined_machine.h"
#include "ops/common/gpu_facts.h"
#include "ops/common/history_advice.h"
#include "ops/common/log_report.h"
#include "ops/common/next_step.h"
#include "ops/common/releases.h"
#include "ops/run/retries.h"

namespace stackmend {
namespace {

RunResult result_of(ObservedRun run, const RunRequest& request, const Machine& machine) {
  const bool is_seen_in_files =
      run.target && run.diagnosis.has_error() && run.diagnosis.findings.front().is_checked;
  RunResult result{.end = run.end, .last_end = run.end, .libraries = run.diagnosis.libraries};
  Report& report = result.report = report_of("run", {}, std::move(run.diagnosis));
  if (run.target) {
    advise_offline(machine, {&*run.target, 1}, {}, report);
    follow_install_rules(machine, {&*run.target, 1}, {}, report);
  }
  if (request.retries) return result;
  result.next_step = is_seen_in_files ? next_step_for_environment(report, machine, *run.target)
                                      : next_step_for_command(report);
  if (is_seen_in_files) result.interpreter = run.interpreters.front();
  return result;
}

}  // namespace

RunResult ops::run(const RunRequest& request, Ui& ui) {
  if (request.command.empty()) throw InputError("run needs a command: stackmend run -- pip install h5py");
  const ExaminedMachine examined(MachineOptions{});
  const Machine& machine = examined.machine();
  // A GPU that nobody knows is better refused before a long build than after it.
  if (!request.gpu.gpus.empty()) read_gpu(machine, knowledge(), request.gpu);
  if (!request.retries) return result_of(observe_run(request.command, request, machine), request, machine);

  RetriedRun retried = run_with_retries(request, machine, ui);
  RunResult result = result_of(std::move(retried.furthest), request, machine);
  result.last_end = retried.last_end;
  result.retries = std::move(retried.outcome);
  return result;
}

}  // namespace stackmend
