#include "ops/snapshot.h"

#include "base/format.h"
#include "base/path.h"
#include "host/disk_view.h"
#include "host/file_change.h"
#include "host/this_process.h"
#include "host/this_system.h"
#include "knowledge/table.h"
#include "ops/common/snapshots.h"

namespace stackmend {
namespace {

std::string rank_of_this_process() {
  std::map<std::string, std::string> variables = process_variables();
  const Strings& names = embedded_table("snapshot.toml").list("rank_variables");
  for (const std::string& name : names) {
    if (parse_number(variables[name])) return variables[name];
  }
  throw FieldError({RequestField::output},
                   compose(" has {{rank}}, and no launcher gave one: none of {} is set", join(names, ", ")));
}

std::string snapshot_path(std::string pattern) {
  if (contains(pattern, "{rank}")) pattern = replace_all(pattern, "{rank}", rank_of_this_process());
  pattern = replace_all(pattern, "{host}", before(host_name(), "."));
  // The file is replaced by a rename, which must not hit a link or a device.
  std::string path = DiskView().real_path(join_path(process_working_directory(), pattern));
  const FileFacts::Kind kind = facts_of(path).kind;
  if (kind != FileFacts::Kind::absent && kind != FileFacts::Kind::file)
    throw FieldError({RequestField::output},
                     compose(" {}: that is not a plain file; `-o -` writes to standard output", pattern));
  return path;
}

void save_snapshot(const std::string& path, const std::string& bytes) {
  try {
    make_directories(std::string(parent_path(path)));
    write_whole_file(path, bytes);
  } catch (const FileError& error) {
    throw InputError(compose("{} cannot be saved: {}", path, error.what()));
  }
}

}  // namespace

SnapshotResult ops::snapshot(const SnapshotRequest& request) {
  std::optional<std::string> path;
  if (request.output) path = snapshot_path(*request.output);
  Snapshot taken = take_snapshot(request, SnapshotParts::all);
  std::string bytes = snapshot_bytes(taken, path && path->ends_with(".gz") ? Packing::gzip : Packing::none);
  taken.report.command = "snapshot";
  if (path) {
    save_snapshot(*path, bytes);
    taken.report.examined.push_back("saved as " + *path);
  }
  return {std::move(taken.report), std::move(bytes), std::move(path)};
}

}  // namespace stackmend
