#include "cli/snapshots.h"

#include "base/encoding.h"
#include "base/error.h"
#include "base/format.h"
#include "base/path.h"
#include "cli/check_options.h"
#include "cli/examined_machine.h"
#include "cli/gpu_check_support.h"
#include "cli/output.h"
#include "cli/platform_options.h"
#include "diagnose/check.h"
#include "formats/inflate.h"
#include "host/this_system.h"
#include "probe/plan_machine.h"
#include "probe/snapshot_facts.h"
#include "report/mask.h"
#include "report/snapshot_json.h"
#include "report/snapshot_report.h"

namespace stackmend {
namespace {

constexpr const char* k_maker = "stackmend " STACKMEND_VERSION;

PersonalDetails personal_details_of(const Machine& machine) {
  const Table& facts = embedded_table("snapshot.toml");
  const std::string home = machine.variable("HOME");
  PersonalDetails details{
      .hosts = {host_name(), std::string(trim(machine.files.read_text("/etc/hostname").value_or("")))},
      .variables = machine.variables,
      .saved_variables = saved_variable_names(),
      .secret_words = facts.list("secret_words"),
      .impersonal_names = facts.list("impersonal_names")};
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
    described.architecture = replace_all(target.python->interpreter.architecture, "aarch64", "arm64");
  if (target.os == machine.os) return described;
  described.os = key_of(target.os);
  described.glibc.reset();
  described.toolkit.reset();
  described.cudnn.reset();
  return described;
}

bool looks_like_snapshot(std::string_view name, std::string_view bytes) {
  constexpr size_t k_start = 64;
  if (name.ends_with(".json") || name.ends_with(".json.gz")) return true;
  if (is_gzip(bytes)) return !name.ends_with(".tar.gz") && !name.ends_with(".tgz");
  return trim(decode_text(std::string(bytes.substr(0, k_start)))).starts_with('{');
}

std::string unpacked_snapshot(std::string_view bytes) {
  const std::string limit = compose("{} MB, the most that a snapshot may have", k_largest_snapshot >> 20);
  if (bytes.size() > k_largest_snapshot) throw InputError("has more than " + limit);
  std::optional<std::string> text = is_gzip(bytes) ? gunzip(bytes, k_largest_snapshot) : std::string(bytes);
  if (!text) throw InputError("is cut short or damaged, or unpacks to more than " + limit);
  return decode_text(std::move(*text));
}

}  // namespace

Snapshot snapshot_of(const Machine& machine, const Target& target, const GpuFacts& gpu, Report report,
                     const std::set<std::string>& mapped_files) {
  Snapshot snapshot{
      .made_by = k_maker, .machine = machine_of_target(machine, target), .report = std::move(report)};
  snapshot.machine.gpu = gpu.gpu;
  snapshot.facts =
      gather_snapshot_facts(machine, target, snapshot.machine, gpu.installs.at(target.path), mapped_files);
  mask_snapshot(snapshot, personal_details_of(machine));
  return snapshot;
}

Snapshot snapshot_of(const Machine& machine, Report report) {
  Snapshot snapshot{.made_by = k_maker, .report = std::move(report)};
  mask_snapshot(snapshot, personal_details_of(machine));
  return snapshot;
}

Snapshot take_snapshot(const Strings& names, const Arguments& arguments) {
  const ExaminedMachine examined(arguments, read_given_platform(arguments));
  const Machine& machine = examined.machine();
  const std::vector<Target> targets = examined.targets(names);
  const CheckOptions options = check_options_for(machine, targets, imports_of(arguments), arguments);
  const MappingNotes notes(machine.files);
  Report report = check(machine.with_files(notes), targets, options);
  plan_gpu_remedies(machine, targets, options.gpu.get(), report);
  return snapshot_of(machine, targets.front(), options.gpu.get(), std::move(report), notes.paths());
}

std::optional<Snapshot> read_snapshot(const std::string& name) {
  const std::optional<MappedFile> file = DiskView().map(join_path(process_working_folder(), name));
  if (!file || !looks_like_snapshot(name, file->bytes)) return std::nullopt;
  try {
    return parse_snapshot(unpacked_snapshot(file->bytes));
  } catch (const InputError& error) {
    throw InputError(compose("{} {}", name, error.what()));
  }
}

std::optional<int> check_snapshot(const Arguments& arguments) {
  for (const std::string& name : arguments.operands) {
    std::optional<Snapshot> snapshot = read_snapshot(name);
    if (!snapshot) continue;
    if (arguments.operands.size() > 1)
      throw InputError(
          compose("{} is a snapshot, which `check` takes alone; `stackmend diff` takes several", name));
    for (const auto& [option, values] : arguments.options) {
      if (is_one_of(option, {"--json", "--verbose", "--markdown", "--offline"})) continue;
      throw InputError(
          compose("{} needs the machine's files, and a snapshot does not hold them; `stackmend snapshot` "
                  "takes --import, --gpu and --driver there, and `stackmend plan --env {}` any what-if",
                  option, name));
    }
    if (arguments.has("--markdown")) return print_markdown(*snapshot, arguments);
    for (std::string& target : snapshot->report.targets)
      target += compose(", as {} saved it in {}", snapshot->made_by, name);
    return print_report(snapshot->report, arguments);
  }
  return std::nullopt;
}

int print_markdown(const Snapshot& snapshot, const Arguments& arguments) {
  if (arguments.has("--json"))
    throw InputError("--json and --markdown are two forms of one report; give one");
  write_to(Stream::output, render_markdown(snapshot, detail_of(arguments)));
  return snapshot.report.exit_status();
}

}  // namespace stackmend
