#include "base/error.h"
#include "base/format.h"
#include "base/path.h"
#include "diagnose/check.h"
#include "host/watched_command.h"
#include "ops/common/diagnosis.h"
#include "ops/common/examined_machine.h"
#include "ops/common/gpu_facts.h"
#include "ops/common/live_imports.h"
#include "ops/common/releases.h"
#include "ops/output.h"
#include "ops/verify/session.h"
#include "probe/gpu/cuda_installs.h"
#include "probe/plan_machine.h"
#include "report/verify_report.h"
#include "verify/known_answers.h"
#include "verify/models.h"

namespace stackmend {
namespace verify {
namespace {

// An option may be repeated, or hold a list.
Strings words_of(const Arguments& arguments, std::string_view option) {
  Strings words;
  for (const std::string& value : arguments.values(option)) {
    for (const std::string_view word : split(value, ',')) add_once(words, lower(word));
  }
  return words;
}

Strings devices_of(const Arguments& arguments) {
  Strings devices = words_of(arguments, "--device");
  for (const std::string& device : devices) {
    if (is_one_of(device, {"cpu", "cuda", "mps"})) continue;
    throw InputError(
        compose("--device takes cpu, cuda or mps, not `{}`{}", device,
                device.starts_with("cuda:") ? "; CUDA_VISIBLE_DEVICES chooses among cards" : ""));
  }
  return devices;
}

Task training_of(const Arguments& arguments, const Machine& machine) {
  const std::string model = arguments.has("--model") ? arguments.value("--model") : k_mnist_models.front();
  if (!includes(k_mnist_models, model))
    throw InputError(compose("--model takes linear, mlp or conv, not `{}`", model));
  if (!arguments.has("--mnist")) {
    if (arguments.has("--model")) throw InputError("--model needs the data: add --mnist DIR");
    return generated_training_task();
  }
  if (arguments.value("--mnist").empty())
    throw InputError("--mnist is an empty word; is a shell variable unset?");
  return mnist_task(
      model,
      read_mnist(machine.files, normal_path(join_path(machine.working_folder, arguments.value("--mnist")))));
}

// A toolkit is no target for `check`, and a machine may have libtorch and no Python.
struct Scene {
  std::string path;  // as the user named it
  std::optional<Target> target;
  std::string complaint;  // why there is no target
};

Scene scene_of(const Arguments& arguments, const ExaminedMachine& examined) {
  if (arguments.operands.size() > 1) throw InputError("verify takes one target");
  Scene scene;
  if (!arguments.operands.empty())
    scene.path = normal_path(join_path(examined.machine().working_folder, arguments.operands[0]));
  try {
    scene.target = examined.targets(arguments.operands).front();
  } catch (const InputError& error) {
    scene.complaint = error.what();
    const bool is_named = !arguments.operands.empty();
    if (is_named && (arguments.operands[0].empty() ||
                     examined.machine().files.status(scene.path).kind == FileKind::absent))
      throw;
  }
  const std::optional<Target>& target = scene.target;
  if (target &&
      (target->os != examined.machine().os || (target->python && target->python->interpreter.is_assumed)))
    throw InputError(compose("verify runs the target's code, and that of {} cannot run here", target->path));
  return scene;
}

Finding absent_framework(const Table& runner) {
  const std::string& language = runner.text("language");
  const std::string& name = runner.text("name");
  const std::string_view places = language == "cuda"       ? "CUDA_HOME, PATH or the usual folders"
                                  : language == "libtorch" ? "LIBTORCH, PyTorch or the system's folders"
                                  : language == "ocaml"    ? "the packages that ocamlfind knows"
                                                           : "any Python of it";
  return {.code = language == "cuda"       ? Code::toolkit_not_found
                  : language == "libtorch" ? Code::library_not_found
                                           : Code::module_not_found,
          .subject = name,
          .summary = compose("{} is not in the target, nor in {}", name, places)};
}

// No error is no yes where nothing was tested, or nothing of a framework, device or training that was named.
void note_untested_wishes(Verification& verification, const std::vector<Installation>& named,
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

Verification verify_scene(const Arguments& arguments) {
  const Strings devices = devices_of(arguments);
  const std::chrono::seconds time_limit = time_limit_of(arguments);
  std::vector<const Table*> asked;
  for (const std::string& name : words_of(arguments, "--framework")) add_once(asked, &runner_named(name));
  const ExaminedMachine examined(arguments);
  const Machine& machine = examined.machine();
  const Scene scene = scene_of(arguments, examined);
  Task training = training_of(arguments, machine);

  const std::vector<Target> targets = scene.target ? std::vector{*scene.target} : std::vector<Target>();
  const GpuFacts facts = gather_gpu_facts(machine, targets, arguments);
  const PythonEnvironment* python = scene.target && scene.target->python ? &*scene.target->python : nullptr;
  const CudaInstalls cuda =
      scene.target ? facts.installs.at(scene.target->path) : find_cuda_installs(machine, nullptr);
  const SearchScope scope{machine, python, scene.path, cuda,
                          facts.gpu.cards.empty() ? std::nullopt : facts.gpu.cards[0].capability};
  std::vector<Installation> installations;
  Findings absent;
  for (const Table& runner : runner_rows()) {
    if (!asked.empty() && !includes(asked, &runner)) continue;
    if (std::optional<Installation> found = find_installation(runner, scope, !asked.empty())) {
      installations.push_back(std::move(*found));
    } else if (!asked.empty()) {
      absent.push_back(absent_framework(runner));
    }
  }
  if (installations.empty() && !scene.target) throw InputError(scene.complaint);

  std::vector<Task> tasks = known_answers();
  tasks.push_back(speed_task());
  tasks.push_back(std::move(training));
  Workbench workbench(std::move(tasks), time_limit);
  const Surroundings surroundings{machine, scene.target, facts};
  Session session(surroundings, workbench, devices, probe_plan_machine(machine, nullptr).is_apple_silicon());
  for (const Finding& finding : absent) session.add_finding(finding);
  for (const Installation& installation : installations) session.verify(installation);

  Verification verification = session.finish();
  Report& report = verification.report;
  report.targets = {scene.target         ? describe_target(*scene.target)
                    : scene.path.empty() ? "this machine"
                                         : scene.path};
  if (installations.empty() && asked.empty())
    report.unknown.push_back({"frameworks", "not tested: it has none that verify has a runner for"});
  note_untested_wishes(verification, asked.empty() ? std::vector<Installation>() : installations, devices,
                       arguments.has("--mnist"));
  plan_gpu_remedies(machine, targets, facts, report);
  follow_install_rules(machine, targets, arguments, report);
  return verification;
}

int run_verify(const Arguments& arguments) {
  try {
    const Verification verification = verify_scene(arguments);
    Page page = page_for(Stream::output);
    if (!arguments.has("--json")) render_verification(verification, detail_of(arguments), page);
    write_to(Stream::output, arguments.has("--json") ? render_verification_json(verification) : page.text());
    return verification.report.exit_status();
  } catch (const Interrupted& interrupted) {
    die_if_stopped(interrupted.end);
    return shell_status(interrupted.end);
  }
}

}  // namespace
}  // namespace verify

Command verify_command() {
  return {
      .name = "verify",
      .summary = "Prove that the installed frameworks compute the right numbers; this runs their code",
      .operands = "[TARGET]",
      .operand_help =
          "A venv, conda prefix, Python, libtorch folder, opam switch or CUDA toolkit; the default is "
          "the active environment and what else the machine has",
      .options = with_gpu_options(
          {{"--framework", "NAME",
            "Only this one: numpy, torch, tensorflow, jax, cupy, chainer, onnxruntime, triton, "
            "pycuda, libtorch, ocaml-torch or nvcc; may be repeated"},
           {"--device", "cpu|cuda|mps", "Only this device; may be repeated"},
           {"--mnist", "DIR", "Train on the MNIST files in this folder or zip, in place of generated data"},
           {"--model", "linear|mlp|conv", "What to train on MNIST (default: linear)"},
           {"--time-limit", "SECONDS", "End a runner that makes no progress for so long (default: 120)"}}),
      .examples =
          "  stackmend verify                                    every framework, on every device\n"
          "  stackmend verify --framework torch --device cuda    is the GPU really used?\n"
          "  stackmend verify .venv --mnist data --model conv    train a network on MNIST",
      .run = verify::run_verify};
}

}  // namespace stackmend
