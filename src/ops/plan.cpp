#include "ops/plan.h"

#include "base/format.h"
#include "host/this_process.h"
#include "ops/common/examined_machine.h"
#include "ops/common/gpu_facts.h"
#include "ops/common/releases.h"
#include "ops/plan/requested_packages.h"
#include "probe/plan_machine.h"
#include "probe/target.h"
#include "snapshot/snapshot_file.h"
#include "solve/history_plan.h"
#include "solve/published_releases.h"
#include "solve/ruled_plan.h"

namespace stackmend {
namespace {

// Unless one is named, a machine that has no Python can still be planned for.
// An opam switch that is named becomes the machine's active one.
std::optional<PythonEnvironment> enter_environment(Machine& machine, const std::optional<std::string>& name) {
  if (name) {
    Target target = probe_target(machine, *name);
    if (target.kind == Target::Kind::opam_switch) machine.variables["OPAM_SWITCH_PREFIX"] = target.path;
    return std::move(target.python);
  }
  try {
    return probe_default_target(machine, process_executable()).python;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

// What is known before the request describes another machine.
struct DetectedMachine {
  PlanMachine machine;
  std::optional<PythonEnvironment> environment;
  bool is_from_snapshot = false;

  const PythonEnvironment* python() const { return environment ? &*environment : nullptr; }
  bool has_platform_of(const PlanMachine& other) const {
    return machine.platform_key() == other.platform_key();
  }
};

DetectedMachine detect_machine(Machine& machine, const std::optional<std::string>& environment) {
  if (std::optional<Snapshot> saved =
          environment ? read_snapshot(*environment, SnapshotParts::summary) : std::nullopt)
    return {.machine = std::move(saved->machine), .is_from_snapshot = true};
  DetectedMachine detected{.environment = enter_environment(machine, environment)};
  detected.machine = probe_plan_machine(machine, detected.python());
  return detected;
}

// Nothing that was detected holds for another operating system or CPU, but the packages of a named
// environment.
PlanMachine on_given_platform(const DetectedMachine& detected, const PlanRequest& request) {
  const GivenPlatform& given = request.machine.platform;
  const PlanMachine& here = detected.machine;
  PlanMachine other{{given.os.value_or(here.os), given.architecture}};
  if (given.architecture.empty())
    other.architecture = gives_gpu_with_arm_cpu(knowledge(), request.gpu) ? "aarch64" : here.architecture;
  if (detected.has_platform_of(other)) return here;
  // Builds run in other directories, so paths must be absolute. Every user may write to these.
  other.working_directory = here.working_directory;
  if (other.os == Os::macos) other.working_directory = "/Users/Shared";
  if (other.os == Os::windows) other.working_directory = "C:/Users/Public";
  if (request.environment) other.python = here.python;
  other.installed = here.installed;
  return other;
}

void use_installer(Installer::Kind kind, Installer& installer) {
  const bool in_conda = installer.kind == Installer::Kind::conda;
  if (kind != Installer::Kind::conda) {
    installer = {kind, "", installer.target + (in_conda ? "/bin/python" : "")};
  } else if (!in_conda) {
    installer = {kind, "conda"};
  }
}

void use_given_software(const PlanRequest& request, PlanMachine& described) {
  const GivenPlatform& given = request.machine.platform;
  if (given.os_version && described.os == Os::macos) described.os_version = given.os_version;
  if (request.glibc) described.libc_version = request.glibc;
  if (request.ocaml) described.ocaml = request.ocaml;
  if (given.python) {
    if (!described.python || !described.python->has_same_minor(*given.python)) {
      described.installer = {.target = "python"};
      if (!request.environment) described.installed.clear();
    }
    described.python = given.python;
  }
  if (request.installer) use_installer(*request.installer, described.installer);
}

// Stands for a machine of which no file can be read.
const Machine& unseen_machine() {
  static const DiskView nowhere("/dev/null");
  static const Machine machine{.files = nowhere, .is_foreign = true};
  return machine;
}

PlanMachine describe_machine(const Machine& machine, const DetectedMachine& detected, const Knowledge& tables,
                             const PlanRequest& request) {
  PlanMachine described = on_given_platform(detected, request);
  use_given_software(request, described);
  if (!detected.has_platform_of(described)) {
    described.gpu = read_gpu(unseen_machine(), tables, request.gpu);
  } else if (detected.is_from_snapshot) {
    described.gpu = with_given_gpu(detected.machine.gpu, tables, request.gpu);
  } else {
    described.gpu = read_gpu(machine, tables, request.gpu);
  }
  return described;
}

// A plan for another platform or Python is not held to the project of the environment that happens to be
// active.
bool is_for_environment(const DetectedMachine& detected, const PlanMachine& described,
                        const PlanRequest& request) {
  if (!detected.environment) return false;
  return request.environment || (detected.has_platform_of(described) && described.python &&
                                 described.python->has_same_minor(detected.environment->interpreter.version));
}

Releases releases_for_plan(const Machine& machine, const DetectedMachine& detected,
                           const PlanMachine& described, const RequestedPackages& requested,
                           const PlanRequest& request) {
  const PythonEnvironment* ruling =
      is_for_environment(detected, described, request) ? detected.python() : nullptr;
  InstallerSetup setup = installer_setup_for(
      detected.is_from_snapshot ? unseen_machine() : machine,
      {ruling, marker_variables(described), described.installer.kind == Installer::Kind::uv, requested.files},
      request.releases);
  CommandOptions& commands = setup.rules.commands;
  // A plan's dependencies may still have to come from an index.
  std::erase(commands.given, "--no-index");
  if (request.installer) commands.needs_uv = false;
  return {machine, detected.python(), std::move(setup)};
}

Plan choose_versions(const Knowledge& tables, Releases& releases, const ReleaseOptions& options,
                     RequestedPackages requested, PlanMachine& described) {
  std::vector<PackageRequest>& packages = requested.packages;
  for (std::string& note : pin_requests(tables, releases.rules, packages, described))
    add_once(requested.advice, std::move(note));
  // A directory adds to an index, so it limits the choice only where no index is used.
  const bool is_limited = options.index_url || (!options.find_links.empty() && options.is_offline);
  if (is_limited) list_available(releases.client, releases.rules, packages, described);

  Plan plan = make_pinned_plan(tables, releases.rules, described, packages);
  if (is_limited) judge_unlisted_requests(releases.client, releases.rules, packages, described, plan);
  if (!options.names_a_source())
    judge_by_history(built_in_history(), releases.rules, packages, described, plan);
  put_plan_under_rules(releases.rules, described, packages, plan);
  if (plan.feasible) plan.advice.insert(plan.advice.end(), requested.advice.begin(), requested.advice.end());
  plan.report.unknown.insert(plan.report.unknown.end(), requested.unknown.begin(), requested.unknown.end());
  return plan;
}

std::string title_of(const PlanMachine& plan) {
  Strings parts = {std::string(key_of(plan.os)) + (plan.os_version ? " " + plan.os_version->text() : "") +
                   " " + plan.architecture_key()};
  if (plan.python) parts.push_back("Python " + plan.python->text());
  if (plan.ocaml) parts.push_back("OCaml " + plan.ocaml->text());
  const std::optional<Accelerator> accelerator = plan.gpu.main_accelerator();
  parts.push_back(accelerator ? join(plan.gpu.labels_for(*accelerator), ", ") : "no GPU");
  if (plan.gpu.jetson && plan.gpu.jetson->l4t) parts.push_back("L4T " + plan.gpu.jetson->l4t->text());
  if (plan.gpu.driver_version) parts.push_back("driver " + plan.gpu.driver_version->text());
  return "plan for " + join(parts, ", ");
}

// What was assumed for the user, and what would stop the commands.
void advise_on_the_machine(const PlanMachine& machine, const PythonEnvironment* environment,
                           bool cpu_is_assumed, Plan& plan) {
  constexpr int k_first_macos_for_arm = 11;
  if (cpu_is_assumed && machine.platform_key() == "macos-x86_64" &&
      (!machine.os_version || machine.os_version->part(0) >= k_first_macos_for_arm))
    plan.advice.emplace_back("this is for an Intel Mac; for Apple silicon, add --arch arm64");
  if (environment != nullptr && environment->externally_managed && !plan.steps.empty() &&
      machine.installer.target == environment->interpreter.path) {
    plan.advice.push_back(
        compose("pip leaves {} to the system's package manager; make a venv and name it with --env",
                environment->interpreter.path));
  }
}

}  // namespace

PlanResult ops::plan(const PlanRequest& request) {
  const Knowledge& tables = knowledge();
  // The given platform describes the plan's machine, and does not change how this one is read.
  const ExaminedMachine examined({.root = request.machine.root});
  Machine machine = examined.machine();
  const DetectedMachine detected = detect_machine(machine, request.environment);
  PlanMachine described = describe_machine(machine, detected, tables, request);

  RequestedPackages requested = read_requested_packages(request, tables, described);
  for (std::string& word : installer_options_for(request.releases))
    described.installer_options.push_back(std::move(word));
  Releases releases = releases_for_plan(machine, detected, described, requested, request);
  Plan chosen = choose_versions(tables, releases, request.releases, std::move(requested), described);

  const bool cpu_is_assumed =
      !detected.has_platform_of(described) && request.machine.platform.architecture.empty();
  advise_on_the_machine(described, detected.python(), cpu_is_assumed, chosen);
  chosen.report.targets = {title_of(described)};
  return {std::move(chosen), described.os};
}

}  // namespace stackmend
