#include "ops/common/snapshots.h"

#include "base/error.h"
#include "base/format.h"
#include "base/path.h"
#include "base/task_queue.h"
#include "diagnose/check.h"
#include "host/this_system.h"
#include "ops/common/check_options.h"
#include "ops/common/diagnosis.h"
#include "ops/common/examined_machine.h"
#include "ops/common/gpu_facts.h"
#include "ops/common/releases.h"
#include "ops/output.h"
#include "ops/platform_options.h"
#include "probe/gpu/cuda_installs.h"
#include "probe/plan_machine.h"
#include "report/snapshot_report.h"
#include "snapshot/recording_view.h"
#include "snapshot/snapshot_facts.h"

namespace stackmend {
namespace {

constexpr const char* k_maker = "stackmend " STACKMEND_VERSION;

PersonalDetails personal_details_of(const Machine& machine) {
  const std::string home = machine.variable("HOME");
  PersonalDetails details{
      .hosts = {host_name(), std::string(trim(machine.files.read_text("/etc/hostname").value_or("")))},
      .variables = machine.variables};
  details.users.emplace_back(file_name(normal_path(home)));
  for (const char* name : {"USER", "LOGNAME", "USERNAME", "SUDO_USER"})
    details.users.push_back(machine.variable(name));
  for (const char* name : {"HOSTNAME", "COMPUTERNAME", "SLURMD_NODENAME"})
    details.hosts.push_back(machine.variable(name));
  return details;
}

// An environment of another system is planned for as on that system.
PlanMachine machine_of_target(const Machine& machine, const Target& target) {
  PlanMachine described = probe_plan_machine(machine, target.python ? &*target.python : nullptr);
  if (machine.given.os_version && target.os == Os::macos) described.os_version = machine.given.os_version;
  if (target.python && (target.os != machine.os || machine.is_foreign))
    described.architecture = target.python->interpreter.architecture;
  if (target.os == machine.os) return described;
  described.os = target.os;
  described.libc_version.reset();
  described.toolkit.reset();
  described.cudnn.reset();
  return described;
}

// Not yet masked. `mapped_files` are those that the check which made the report has mapped.
Snapshot summary_of(const Machine& machine, const Target& target, const GpuFacts& gpu, Report report,
                    const std::set<std::string>& mapped_files) {
  Snapshot snapshot{
      .made_by = k_maker, .machine = machine_of_target(machine, target), .report = std::move(report)};
  snapshot.machine.gpu = gpu.gpu;
  snapshot.facts =
      gather_snapshot_facts(machine, target, snapshot.machine, gpu.installs.at(target.path), mapped_files);
  return snapshot;
}

}  // namespace

MaskingRules masking_rules() {
  const Table& table = embedded_table("masking.toml");
  return {.secret_words = table.list("secret_words"),
          .impersonal_names = table.list("impersonal_names"),
          .command_variables = table.list("command_variables"),
          .index_variables = table.list("index_variables"),
          .compiler_words = {table.list("plain_options"), table.list("compiler_words")}};
}

Snapshot snapshot_of(const Machine& machine, const Target& target, const GpuFacts& gpu, Report report) {
  Snapshot snapshot = summary_of(machine, target, gpu, std::move(report), {});
  mask_snapshot(snapshot, personal_details_of(machine), masking_rules());
  return snapshot;
}

Snapshot snapshot_of(const Machine& machine, Report report) {
  Snapshot snapshot{.made_by = k_maker, .report = std::move(report)};
  mask_snapshot(snapshot, personal_details_of(machine), masking_rules());
  return snapshot;
}

Snapshot take_snapshot(const Strings& names, const Arguments& arguments, SnapshotParts parts) {
  if (includes(names, "")) throw InputError("the target is an empty word; is a shell variable unset?");
  const std::future<void> tables = read_tables_ahead();
  const CheckRequest request{names.empty() ? "" : names.front(), names.empty() ? process_executable() : "",
                             imports_of(arguments)};
  const ExaminedMachine examined(arguments, read_given_platform(arguments));
  RecordingView recorder(examined.machine().files);
  const Machine machine = examined.machine().with_files(recorder);
  std::vector<Target> targets;
  targets.push_back(request.probe(machine));
  const CheckOptions options = check_options_for(machine, targets, request.imports, arguments);
  Report report = check(machine, targets, options);
  const GpuFacts& gpu = options.gpu.get();
  plan_gpu_remedies(machine, targets, gpu, report);
  follow_install_rules(machine, targets, arguments, report);
  Snapshot snapshot = summary_of(machine, targets.front(), gpu, std::move(report), recorder.mapped_paths());
  if (parts == SnapshotParts::all) {
    snapshot.files = recorder.take_answers(targets.front());
    snapshot.files.push_back(process_answers(machine, request));
  }
  mask_snapshot(snapshot, personal_details_of(examined.machine()), masking_rules());
  return snapshot;
}

Target recorded_target(const std::string& name, const RecordedMachine& recorded) {
  try {
    return recorded.request().probe(recorded.machine());
  } catch (const InputError& error) {
    throw InputError(compose("{} is damaged: by its answers, {}", name, error.what()));
  }
}

std::shared_future<GpuFacts> recorded_gpu(const Snapshot& snapshot, const RecordedMachine& recorded,
                                          const Target& target, const Arguments& arguments) {
  GpuFacts facts{.tables = knowledge()};
  facts.gpu = with_given_gpu(snapshot.machine.gpu, facts.tables, arguments);
  facts.installs[target.path] =
      find_cuda_installs(recorded.machine(), target.python ? &*target.python : nullptr);
  std::promise<GpuFacts> known;
  known.set_value(std::move(facts));
  return known.get_future();
}

int print_markdown(const Snapshot& snapshot, const Arguments& arguments) {
  if (arguments.has("--json"))
    throw InputError("--json and --markdown are two forms of one report; give one");
  write_to(Stream::output, render_markdown(snapshot, detail_of(arguments)));
  return snapshot.report.exit_status();
}

}  // namespace stackmend
