#include "base/error.h"
#include "base/format.h"
#include "base/os.h"
#include "base/path.h"
#include "host/disk_view.h"
#include "ops/common/examined_machine.h"
#include "ops/common/gpu_facts.h"
#include "ops/common/releases.h"
#include "ops/output.h"
#include "ops/plan/requested_packages.h"
#include "probe/plan_machine.h"
#include "probe/target.h"
#include "report/plan_report.h"
#include "snapshot/snapshot_file.h"
#include "solve/published_releases.h"
#include "solve/ruled_plan.h"

namespace stackmend {
namespace {

[[noreturn]] void refuse_value(const Arguments& arguments, const std::string& option,
                               std::string_view choices) {
  throw InputError(compose("{} takes {}, not `{}`", option, choices, arguments.value(option)));
}

std::optional<Version> version_option(const Arguments& arguments, const std::string& option,
                                      size_t least_numbers) {
  const std::optional<Version> version = Version::parse(arguments.value(option));
  if (version && version->release().size() >= least_numbers) return version;
  throw InputError(compose("{} takes a version such as 3.12, not `{}`", option, arguments.value(option)));
}

// Without --env, a machine that has no Python can still be planned for.
// An opam switch that is named becomes the machine's active one.
std::optional<PythonEnvironment> enter_environment(Machine& machine, const Arguments& arguments) {
  if (arguments.has("--env")) {
    Target target = probe_target(machine, arguments.value("--env"));
    if (target.kind == Target::Kind::opam_switch) machine.variables["OPAM_SWITCH_PREFIX"] = target.path;
    return std::move(target.python);
  }
  try {
    return probe_default_target(machine, process_executable()).python;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

// Nothing that was detected holds for another operating system or CPU, but the packages of a named
// environment.
void describe_platform(const Arguments& arguments, PlanMachine& plan) {
  const std::string detected = plan.platform_key();
  if (arguments.has("--os")) {
    const std::optional<Os> os = parse_os(arguments.value("--os"));
    if (!os) refuse_value(arguments, "--os", "linux, macos, windows");
    plan.os = *os;
  }
  if (arguments.has("--arch")) {
    const std::string cpu = normal_architecture(arguments.value("--arch"));
    if (!is_one_of(cpu, {"x86_64", "aarch64"})) refuse_value(arguments, "--arch", "x86_64, arm64");
    plan.architecture = cpu;
  }
  if (plan.platform_key() == detected) return;
  PlanMachine other{{plan.os, plan.architecture}};
  // Builds run in other folders, so paths must be absolute. Every user may write to these.
  other.working_folder = plan.os == Os::macos     ? "/Users/Shared"
                         : plan.os == Os::windows ? "C:/Users/Public"
                                                  : plan.working_folder;
  if (arguments.has("--env")) other.python = plan.python;
  other.installed = plan.installed;
  plan = std::move(other);
}

void describe_software(const Arguments& arguments, PlanMachine& plan) {
  if (arguments.has("--os-version") && plan.os == Os::macos)
    plan.os_version = version_option(arguments, "--os-version", 1);
  if (arguments.has("--glibc")) plan.libc_version = version_option(arguments, "--glibc", 2);
  if (arguments.has("--ocaml")) plan.ocaml = version_option(arguments, "--ocaml", 2);
  if (arguments.has("--python")) {
    const std::optional<Version> python = version_option(arguments, "--python", 2);
    if (!plan.python || !plan.python->has_same_minor(*python)) {
      plan.installer = {.target = "python"};
      if (!arguments.has("--env")) plan.installed.clear();
    }
    plan.python = python;
  }
  if (!arguments.has("--installer")) return;
  const std::string name = lower(arguments.value("--installer"));
  if (!is_one_of(name, {"pip", "uv", "conda"})) refuse_value(arguments, "--installer", "pip, uv, conda");
  const bool in_conda = plan.installer.kind == Installer::Kind::conda;
  if (name == "conda" && !in_conda) plan.installer = {Installer::Kind::conda, "conda"};
  if (name == "conda") return;
  plan.installer = {name == "uv" ? Installer::Kind::uv : Installer::Kind::pip, "",
                    plan.installer.target + (in_conda ? "/bin/python" : "")};
}

// A folder adds to an index, so it limits the choice only where no index is used.
bool releases_limit_the_choice(const Arguments& arguments) {
  return arguments.has("--index-url") || (arguments.has("--find-links") && arguments.has("--offline"));
}

// `environment` is null unless the plan is for it.
InstallerSetup setup_for_plan(const Machine& machine, const PythonEnvironment* environment,
                              const PlanMachine& described, const PlanRequest& request,
                              const Arguments& arguments) {
  InstallerSetup setup = installer_setup_for(machine,
                                             {environment, marker_variables(described),
                                              described.installer.kind == Installer::Kind::uv, request.files},
                                             arguments);
  CommandOptions& commands = setup.rules.commands;
  // A plan's dependencies may still have to come from an index.
  std::erase(commands.given, "--no-index");
  if (arguments.has("--installer")) commands.needs_uv = false;
  return setup;
}

std::string describe(const PlanMachine& plan) {
  Strings parts = {std::string(key_of(plan.os)) + (plan.os_version ? " " + plan.os_version->text() : "") +
                   " " + plan.architecture_key()};
  if (plan.python) parts.push_back("Python " + plan.python->text());
  if (plan.ocaml) parts.push_back("OCaml " + plan.ocaml->text());
  for (const GpuCard& card : plan.gpu.cards) add_once(parts, card.label());
  if (plan.gpu.cards.empty()) parts.emplace_back("no NVIDIA card");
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

int run_plan(const Arguments& arguments) {
  const Knowledge& tables = knowledge();
  const ExaminedMachine examined(arguments);
  Machine machine = examined.machine();
  const std::optional<Snapshot> saved = read_snapshot(arguments.value("--env"), SnapshotParts::summary);
  const std::optional<PythonEnvironment> environment =
      saved ? std::nullopt : enter_environment(machine, arguments);
  PlanMachine described =
      saved ? saved->machine : probe_plan_machine(machine, environment ? &*environment : nullptr);
  const std::string detected = described.platform_key();
  describe_platform(arguments, described);
  describe_software(arguments, described);
  const DiskView nowhere("/dev/null");
  const Machine elsewhere{.files = nowhere, .is_foreign = true};
  const bool is_detected = described.platform_key() == detected;
  described.gpu = read_gpu(is_detected && !saved ? machine : elsewhere, tables, arguments);
  if (is_detected && saved) described.gpu = with_given_gpu(saved->machine.gpu, tables, arguments);
  PlanRequest request = read_plan_request(arguments, tables, described);
  for (const std::string& word : installer_options_for(arguments))
    described.installer_options.push_back(word);
  // A plan for another platform or Python is not held to the project of the environment that happens to be
  // active.
  const bool is_for_environment =
      environment &&
      (arguments.has("--env") || (is_detected && described.python &&
                                  described.python->has_same_minor(environment->interpreter.version)));
  const PythonEnvironment* python = environment ? &*environment : nullptr;
  Releases releases(machine, python,
                    setup_for_plan(saved ? elsewhere : machine, is_for_environment ? python : nullptr,
                                   described, request, arguments));
  std::vector<PackageRequest>& wishes = request.wishes;
  for (std::string& note : pin_requests(tables, releases.rules, wishes, described))
    add_once(request.advice, std::move(note));
  const bool is_limited = releases_limit_the_choice(arguments);
  if (is_limited) list_available(releases.client, releases.rules, wishes, described);

  Plan plan = make_pinned_plan(tables, releases.rules, described, wishes);
  if (is_limited) judge_unlisted_requests(releases.client, releases.rules, wishes, described, plan);
  put_plan_under_rules(releases.rules, described, wishes, plan);
  if (plan.feasible) plan.advice.insert(plan.advice.end(), request.advice.begin(), request.advice.end());
  plan.report.unknown.insert(plan.report.unknown.end(), request.unknown.begin(), request.unknown.end());
  advise_on_the_machine(described, python, !is_detected && !arguments.has("--arch"), plan);
  plan.report.targets = {describe(described)};
  Page page = page_for(Stream::output, described.os);
  if (!arguments.has("--json")) render_plan(plan, page);
  write_to(Stream::output, arguments.has("--json") ? render_plan_json(plan) : page.text());
  return plan.report.exit_status();
}

}  // namespace

Command plan_command() {
  return {
      .name = "plan",
      .summary = "Say which versions fit this machine, before anything is downloaded",
      .operands = "PACKAGE...",
      .operand_help =
          "A requirement such as torch or jax==0.6.2; also cuda, cudnn, libtorch, ocaml-torch and tch-rs",
      .options = with_gpu_options(with_release_options(
          {{"-r,--requirement", "FILE", "Plan for the lines of a requirements.txt; - is standard input"},
           {"--env", "TARGET", "The environment to install into, or a snapshot; by default the active one"},
           {"--root", "DIR", "Plan for the machine whose files are at DIR"},
           {"--os", "linux|macos|windows", "Another operating system than this one"},
           {"--os-version", "VERSION", "The version of macOS"},
           {"--glibc", "VERSION", "The version of Linux's C library"},
           {"--arch", "x86_64|arm64", "Another CPU than this one"},
           {"--python", "VERSION", "Another Python than the environment's"},
           {"--ocaml", "VERSION", "Another OCaml than the active switch's"},
           {"--installer", "pip|uv|conda", "Write the commands for this tool"}})),
      .examples =
          "  stackmend plan torch torchvision\n"
          "  stackmend plan torch --gpu \"GTX 1080 Ti\" --driver 570.86\n"
          "  stackmend plan -r requirements.txt --os windows --python 3.12 --gpu 8.9\n"
          "  stackmend plan ocaml-torch --os macos --arch arm64 --ocaml 4.14.1",
      .run = run_plan,
      .exit_status = "0 a plan, 1 nothing fits, 2 wrong usage or unreadable input"};
}

}  // namespace stackmend
