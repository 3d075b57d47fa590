#include "base/error.h"
#include "base/format.h"
#include "base/path.h"
#include "base/task_queue.h"
#include "host/file_change.h"
#include "host/this_system.h"
#include "ops/common/examined_machine.h"
#include "ops/common/gpu_facts.h"
#include "ops/common/snapshots.h"
#include "ops/output.h"
#include "ops/platform_options.h"
#include "report/json_report.h"

namespace stackmend {
namespace {

std::string rank_of_this_process() {
  std::map<std::string, std::string> variables = process_variables();
  const Strings& names = embedded_table("snapshot.toml").list("rank_variables");
  for (const std::string& name : names) {
    if (parse_number(variables[name])) return variables[name];
  }
  throw InputError(
      compose("-o has {{rank}}, and no launcher gave one: none of {} is set", join(names, ", ")));
}

std::string snapshot_path(std::string pattern) {
  if (contains(pattern, "{rank}")) pattern = replace_all(pattern, "{rank}", rank_of_this_process());
  pattern = replace_all(pattern, "{host}", before(host_name(), "."));
  // The file is replaced by a rename, which must not hit a link or a device.
  std::string path = DiskView().real_path(join_path(process_working_folder(), pattern));
  const FileFacts::Kind kind = facts_of(path).kind;
  if (kind != FileFacts::Kind::absent && kind != FileFacts::Kind::file)
    throw InputError(compose("-o {}: that is no plain file; `-o -` writes to standard output", pattern));
  return path;
}

void save_snapshot(const std::string& path, const std::string& bytes) {
  try {
    make_folders(std::string(parent_path(path)));
    write_whole_file(path, bytes);
  } catch (const FileError& error) {
    throw InputError(compose("{} cannot be saved: {}", path, error.what()));
  }
}

int run_snapshot(const Arguments& arguments) {
  const std::string output = arguments.value("--output");
  if (output.empty()) throw InputError("say where to save it, as in `stackmend snapshot -o machine.json.gz`");
  if (arguments.operands.size() > 1) throw InputError("a snapshot is of one target");
  const std::string path = output == "-" ? "" : snapshot_path(output);
  Snapshot snapshot = take_snapshot(arguments.operands, arguments, SnapshotParts::all);
  const std::string bytes = snapshot_bytes(snapshot, path.ends_with(".gz") ? Packing::gzip : Packing::none);
  if (path.empty()) {
    write_to(Stream::output, bytes);
    return 0;
  }
  save_snapshot(path, bytes);
  Report& report = snapshot.report;
  report.command = "snapshot";
  report.examined.push_back("saved as " + path);
  Page page = page_for(Stream::output, report.os);
  const size_t errors = report.count(Severity::error);
  page.wrap(compose("saved {}, with {}, as {}", report.targets.front(),
                    errors == 0 ? "no error" : count_of(errors, "error"), path));
  write_to(Stream::output, arguments.has("--json") ? render_json(report) : page.text());
  return 0;
}

}  // namespace

Command snapshot_command() {
  return {.name = "snapshot",
          .summary = "Save what check finds and the facts of the machine, with personal details masked",
          .operands = "[TARGET]",
          .operand_help = "As for check; the default is the active environment",
          .options = with_gpu_options(
              with_platform_options({{"-o,--output", "FILE",
                                      "Where to save it: packed if it ends in .gz, - for standard output; "
                                      "{host} and {rank} are filled in"},
                                     {"--import", "MODULE", "Only this import, as for check"},
                                     ExaminedMachine::root_option()})),
          .examples =
              "  stackmend snapshot -o machine.json.gz\n"
              "  srun --ntasks-per-node=1 stackmend snapshot /opt/env -o 'nodes/{host}.json.gz'",
          .run = run_snapshot,
          .exit_status = "0 once the file is written, whatever was found, 2 wrong usage or unreadable input"};
}

}  // namespace stackmend
