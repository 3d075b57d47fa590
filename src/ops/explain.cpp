#include "base/error.h"
#include "base/format.h"
#include "base/identifier.h"
#include "base/path.h"
#include "diagnose/settle_log.h"
#include "host/input_stream.h"
#include "host/this_system.h"
#include "logs/explain_log.h"
#include "logs/log_decoder.h"
#include "logs/log_scanner.h"
#include "ops/common/diagnosis.h"
#include "ops/common/examined_machine.h"
#include "ops/common/gpu_facts.h"
#include "ops/common/log_report.h"
#include "ops/common/releases.h"
#include "ops/common/snapshots.h"
#include "ops/platform_options.h"
#include "ops/repair/fix_hint.h"
#include "probe/target.h"
#include "report/json_report.h"
#include "snapshot/recorded_verdict.h"

namespace stackmend {
namespace {

constexpr long long k_default_megabytes = 2048;

// A file is read whole. The limit is for what may never end: a pipe, a device, or what gzip unpacks.
uint64_t size_limit(const Arguments& arguments, const std::string& path) {
  if (!arguments.has("--limit"))
    return std::max(uint64_t{k_default_megabytes} << 20, 2 * input_size(path).value_or(0));
  const std::optional<long long> megabytes = parse_number(arguments.value("--limit"));
  if (!megabytes || *megabytes <= 0 || *megabytes > INT32_MAX) {
    throw InputError(compose("--limit takes a number of megabytes, not `{}`", arguments.value("--limit")));
  }
  return static_cast<uint64_t>(*megabytes) << 20;
}

struct ReadLog {
  LogFacts facts;
  std::string why_incomplete;
};

ReadLog read_log(const std::string& path, const std::string& name, uint64_t limit) {
  if (path == "-" && input_is_terminal())
    write_to(Stream::error, compose("Paste the log, then press {}.\n",
                                    host_os() == Os::windows ? "Ctrl-Z and Enter" : "Ctrl-D"));
  LogScanner scanner;
  LogDecoder decoder(name, [&](std::string_view text) {
    scanner.feed(text);
    return scanner.size() <= limit;
  });
  const InputEnd end = read_input(path, [&](std::string_view bytes) { return decoder.feed(bytes); });
  decoder.finish();

  ReadLog log{.facts = scanner.finish()};
  if (log.facts.edges.empty() && log.facts.sightings.empty()) {
    throw InputError(name +
                     " is empty; tools write their errors to standard error, so save the log with 2>&1");
  }
  log.why_incomplete = end == InputEnd::interrupted ? "reading was interrupted"
                       : log.facts.size > limit
                           ? compose("reading stops after {} MB; --limit raises that", limit >> 20)
                       : decoder.is_damaged() ? "the gzip stream is damaged or cut off"
                                              : "";
  return log;
}

struct Surroundings {
  std::string prefix;
  std::optional<Target> target;
};

std::string prefix_of(const Target& target) {
  if (target.python) return target.python->interpreter.prefix;
  return target.kind == Target::Kind::binary ? std::string(parent_path(target.path)) : target.path;
}

// Any folder will do for a header or a tool, even one that `check` has no use for.
std::optional<Surroundings> surroundings_of(const Arguments& arguments, const Machine& machine) {
  if (!arguments.has("--env")) return std::nullopt;
  const std::string path = normal_path(join_path(machine.working_folder, arguments.value("--env")));
  try {
    Target target = probe_target(machine, arguments.value("--env"));
    const std::string prefix = prefix_of(target);
    return Surroundings{prefix, std::move(target)};
  } catch (const InputError&) {
    if (!machine.files.is_folder(path)) throw;
    return Surroundings{path};
  }
}

// What a snapshot does not record could pass for absent, so with a gap the log stays as it is.
void settle_from_snapshot(LogDiagnosis& diagnosis, const std::string& name, const Snapshot& snapshot,
                          const Arguments& arguments) {
  const RecordedMachine recorded(snapshot);
  const Target target = recorded_target(name, recorded);
  Strings imports = {diagnosis.entry};
  for (const LogFinding& fault : diagnosis.findings)
    imports.insert(imports.end(), {fault.entry, fault.finding.subject});
  std::erase_if(imports, [](const std::string& each) { return !is_module_name(each); });
  recorded.expect_imports(target, imports);
  LogDiagnosis settled = diagnosis;
  settle_log(settled, recorded.machine(), target, {prefix_of(target)},
             recorded_gpu(snapshot, recorded, target, arguments));
  for (LogFinding& fault : settled.findings) {
    Report one{.findings = {std::move(fault.finding)}};
    follow_install_rules(recorded.machine(), {&target, 1}, arguments, one);
    fault.finding = std::move(one.findings.front());
  }
  const SnapshotGaps gaps = recorded.gaps();
  if (gaps.are_only_details) diagnosis = std::move(settled);
  if (!gaps.paths.empty()) diagnosis.unknown.push_back(unknown_for_gaps(gaps));
}

std::optional<Snapshot> snapshot_for(const Arguments& arguments) {
  const std::string name = arguments.value("--env");
  std::optional<Snapshot> snapshot =
      arguments.has("--root") ? std::nullopt : read_snapshot(name, SnapshotParts::all);
  if (snapshot && names_releases(arguments))
    throw InputError(compose("releases are tried on an environment, and {} is a snapshot", name));
  if (snapshot && snapshot->files.empty())
    throw InputError(compose("{} holds only the findings; take the snapshot again", name));
  return snapshot;
}

// What was checked to find the fault in the environment's files. Nothing if they do not show it.
std::optional<Strings> checked_imports(const LogDiagnosis& diagnosis) {
  for (const LogFinding& fault : diagnosis.findings) {
    if (fault.is_checked) return fault.entry.empty() ? Strings() : Strings{fault.entry};
  }
  return std::nullopt;
}

int run_explain(const Arguments& arguments) {
  if (arguments.operands.size() > 1) throw InputError("explain takes one log; join several with `cat`");
  if (names_releases(arguments) && !arguments.has("--env"))
    throw InputError("releases are tried on an environment; name it with --env");
  const std::string path = arguments.operands.empty() ? "-" : arguments.operands.front();
  const std::string name = path == "-" ? "standard input" : path;
  const ExaminedMachine examined(arguments, read_given_platform(arguments));
  const Machine& machine = examined.machine();
  const std::optional<Snapshot> snapshot = snapshot_for(arguments);
  const std::optional<Surroundings> surroundings =
      snapshot ? std::nullopt : surroundings_of(arguments, machine);
  std::vector<Target> environments;
  if (surroundings && surroundings->target) environments.push_back(*surroundings->target);
  const std::shared_future<GpuFacts> gpu =
      std::async(std::launch::deferred, [&] { return gather_gpu_facts(machine, environments, arguments); });
  // A card that nobody knows is refused whatever the log holds.
  if (!snapshot && (arguments.has("--gpu") || arguments.has("--driver"))) gpu.get();

  ReadLog log = read_log(path, name, size_limit(arguments, path));
  Strings targets = {compose("{} ({})", name, count_of(log.facts.line_count, "line"))};
  const std::string folder(path == "-" ? "" : parent_path(join_path(machine.working_folder, path)));
  const Audience audience = arguments.has("--markdown") ? Audience::others : Audience::user;
  LogDiagnosis diagnosis =
      explain_log(std::move(log.facts), {.name = name, .folder = folder, .audience = audience}, machine);
  if (!log.why_incomplete.empty())
    diagnosis.unknown.insert(diagnosis.unknown.begin(), {"the rest of the log", log.why_incomplete});
  if (snapshot) {
    targets.push_back("with the snapshot " + arguments.value("--env"));
    settle_from_snapshot(diagnosis, arguments.value("--env"), *snapshot, arguments);
  } else if (surroundings) {
    targets.push_back("with the files of " + surroundings->prefix);
    settle_log(diagnosis, machine, surroundings->target, {surroundings->prefix}, gpu);
  }

  const std::optional<Strings> imports = surroundings ? checked_imports(diagnosis) : std::nullopt;
  Report report = report_of("explain", targets, std::move(diagnosis));
  if (imports) {
    plan_gpu_remedies(machine, environments, gpu.get(), report);
    advise_from_releases(machine, environments, {*imports}, arguments, report);
  }
  follow_install_rules(machine, environments, arguments, report);
  if (arguments.has("--markdown")) return print_markdown(snapshot_of(machine, report), arguments);
  if (arguments.has("--json")) {
    write_to(Stream::output, render_json(report));
    return report.exit_status();
  }
  print_log_report(report, arguments, Stream::output);
  if (imports) point_to_fix(report, machine, environments.front(), {arguments.value("--env")}, arguments);
  if (!imports) point_to_run_fix(report, {"YOUR-COMMAND"}, Stream::output);
  return report.exit_status();
}

}  // namespace

Command explain_command() {
  return {.name = "explain",
          .summary = "Name the root cause in a build or run log",
          .operands = "[LOG]",
          .operand_help = "A log file; `-` or none reads standard input",
          .options = with_gpu_options(with_platform_options(with_release_options(
              {{"--env", "TARGET",
                "Settle from this environment what the log leaves open; the options for releases, platform "
                "and GPU go with it"},
               {"--markdown", "", "The report for a bug tracker, with personal details masked"},
               ExaminedMachine::root_option(),
               {"--limit", "MB", "Stop reading after so much text (default: 2048, or a whole file)"}}))),
          .examples =
              "  stackmend explain build.log                  a saved log, from any machine\n"
              "  pip install h5py 2>&1 | stackmend explain    a build's output and its errors\n"
              "  stackmend explain traceback.txt --env .venv  trace the failure through the environment",
          .run = run_explain,
          .exit_status =
              "0 no fault of the installation or no known cause, 1 a cause found, 2 wrong usage or no log"};
}

}  // namespace stackmend
