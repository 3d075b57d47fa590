#include "ops/verify.h"

#include "base/format.h"
#include "base/path.h"
#include "ops/common/diagnosis.h"
#include "ops/common/examined_machine.h"
#include "ops/common/gpu_facts.h"
#include "ops/verify/session.h"
#include "probe/gpu/cuda_installs.h"
#include "probe/plan_machine.h"
#include "verify/known_answers.h"
#include "verify/models.h"

namespace stackmend {
namespace verify {
namespace {

void require_known_devices(const Strings& devices) {
  for (const std::string& device : devices) {
    if (is_one_of(device, {"cpu", "cuda", "rocm", "xpu", "mps"})) continue;
    throw FieldError({RequestField::devices},
                     compose(" takes cpu, cuda, rocm, xpu or mps, not `{}`{}", device,
                             device.starts_with("cuda:") ? "; CUDA_VISIBLE_DEVICES chooses among GPUs" : ""));
  }
}

Task training_of(const VerifyRequest& request, const Machine& machine) {
  const std::string model = request.model.value_or(k_mnist_models.front());
  if (!includes(k_mnist_models, model))
    throw FieldError({RequestField::model}, compose(" takes linear, mlp or conv, not `{}`", model));
  if (!request.mnist) {
    if (request.model) throw FieldError({RequestField::model}, " needs the data: add --mnist DIR");
    return generated_training_task();
  }
  if (request.mnist->empty())
    throw FieldError({RequestField::mnist}, " is an empty word; is a shell variable unset?");
  return mnist_task(
      model, read_mnist(machine.files, normal_path(join_path(machine.working_directory, *request.mnist))));
}

std::vector<Task> all_tasks(Task training) {
  std::vector<Task> tasks = known_answers();
  tasks.push_back(speed_task());
  tasks.push_back(std::move(training));
  return tasks;
}

// A toolkit is no target for `check`, and a machine may have libtorch and no Python.
struct SearchPlace {
  std::string path;  // as the user named it
  std::optional<Target> target;
  std::string why_no_target;

  std::string title() const {
    if (target) return describe_target(*target);
    return path.empty() ? "this machine" : path;
  }
};

SearchPlace place_named(const std::optional<std::string>& name, const ExaminedMachine& examined) {
  const Machine& machine = examined.machine();
  SearchPlace place;
  if (name) place.path = normal_path(join_path(machine.working_directory, *name));
  try {
    place.target = examined.target(name);
  } catch (const InputError& error) {
    if (name && (name->empty() || machine.files.status(place.path).kind == FileKind::absent)) throw;
    place.why_no_target = error.what();
  }
  const std::optional<Target>& target = place.target;
  if (target && (target->os != machine.os || (target->python && target->python->interpreter.is_assumed)))
    throw InputError(compose("verify runs the target's code, and that of {} cannot run here", target->path));
  return place;
}

Finding absent_framework(const Table& runner) {
  const std::string& language = runner.text("language");
  const std::string& name = runner.text("name");
  const auto absent = [&](Code code, std::string_view places) {
    return Finding{.code = code,
                   .subject = name,
                   .summary = compose("{} is not in the target, nor in {}", name, places)};
  };
  if (language == "cuda") return absent(Code::toolkit_not_found, "CUDA_HOME, PATH or the usual directories");
  if (language == "libtorch")
    return absent(Code::library_not_found, "LIBTORCH, PyTorch or the system's directories");
  if (language == "ocaml") return absent(Code::module_not_found, "the packages that ocamlfind knows");
  return absent(Code::module_not_found, "any Python of it");
}

struct FoundFrameworks {
  std::vector<Installation> installations;
  Findings absent;  // of those that were asked for
};

FoundFrameworks find_frameworks(const std::vector<const Table*>& asked, const Machine& machine,
                                const SearchPlace& place, const GpuFacts& facts) {
  const PythonEnvironment* python = place.target && place.target->python ? &*place.target->python : nullptr;
  const CudaInstalls cuda =
      place.target ? facts.installs.at(place.target->path) : find_cuda_installs(machine, nullptr);
  const SearchScope scope{machine, python, place.path, cuda,
                          facts.gpu.nvidia.empty() ? std::nullopt : facts.gpu.nvidia[0].capability};
  FoundFrameworks found;
  for (const Table& runner : runner_rows()) {
    if (!asked.empty() && !includes(asked, &runner)) continue;
    if (std::optional<Installation> installation = find_installation(runner, scope, !asked.empty())) {
      found.installations.push_back(std::move(*installation));
    } else if (!asked.empty()) {
      found.absent.push_back(absent_framework(runner));
    }
  }
  if (found.installations.empty() && !place.target) throw InputError(place.why_no_target);
  return found;
}

// No error is no yes where nothing was tested, or nothing of a framework, device or training that was named.
void note_what_was_not_tested(Verification& verification, const std::vector<Installation>& named,
                              const Strings& devices, bool wants_training) {
  const auto has_run = [&](const auto& fits) { return std::ranges::any_of(verification.runs, fits); };
  const auto is_computed_on = [](const DeviceRun& run, const std::string& device) {
    return run.device == device && !run.only_compiled;
  };
  Strings untested;
  for (const std::string& device : devices) {
    if (!has_run([&](const DeviceRun& run) { return is_computed_on(run, device); }))
      untested.push_back(device);
  }
  for (const Installation& installation : named) {
    const auto is_its_run = [&](const DeviceRun& run) {
      const auto is_on = [&](const std::string& device) { return is_computed_on(run, device); };
      return run.framework == installation.name() && (devices.empty() || std::ranges::any_of(devices, is_on));
    };
    if (!has_run(is_its_run)) untested.push_back(installation.name());
  }
  if (wants_training && !has_run([](const DeviceRun& run) { return run.training.has_value(); }))
    untested.emplace_back("MNIST");
  if (untested.empty() && !verification.runs.empty()) return;
  Report& report = verification.report;
  // Each gap is listed with its reason already.
  for (Unknown& each : report.unknown) each.is_decisive = true;
  if (report.unknown.empty() && report.count(Severity::error) == 0)
    report.unknown.push_back({join(untested, ", "), "not tested", /*is_decisive=*/true});
  if (report.verdict.empty()) report.verdict = compose("undecided: {} not tested", list_some(untested));
}

Verification verify_frameworks(const VerifyRequest& request, Ui& ui) {
  require_known_devices(request.devices);
  std::vector<const Table*> asked;
  for (const std::string& name : request.frameworks) add_once(asked, &runner_named(name));
  const ExaminedMachine examined(MachineOptions{});
  const Machine& machine = examined.machine();
  const SearchPlace place = place_named(request.target, examined);
  Task training = training_of(request, machine);
  const Diagnoser diagnoser(machine, place.target ? std::vector{*place.target} : std::vector<Target>(), {},
                            request.gpu, {});
  const FoundFrameworks found = find_frameworks(asked, machine, place, diagnoser.gpu());

  Workbench workbench(all_tasks(std::move(training)), request.time_limit);
  const TestedMachine tested{machine, place.target, diagnoser.gpu()};
  Session session(tested, workbench, request.devices, probe_plan_machine(machine, nullptr).is_apple_silicon(),
                  ui);
  for (const Finding& finding : found.absent) session.add_finding(finding);
  for (const Installation& installation : found.installations) session.verify(installation);

  Verification verification = session.finish();
  Report& report = verification.report;
  report.targets = {place.title()};
  if (found.installations.empty() && asked.empty())
    report.unknown.push_back({"frameworks", "not tested: it has none that verify has a runner for"});
  note_what_was_not_tested(verification, asked.empty() ? std::vector<Installation>() : found.installations,
                           request.devices, request.mnist.has_value());
  diagnoser.complete_remedies(report);
  return verification;
}

}  // namespace
}  // namespace verify

VerifyResult ops::verify(const VerifyRequest& request, Ui& ui) {
  try {
    return {verify::verify_frameworks(request, ui)};
  } catch (const verify::Interrupted& interrupted) {
    return {.interruption = interrupted.end};
  }
}

}  // namespace stackmend
