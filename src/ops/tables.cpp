#include "ops/tables.h"

#include "base/drive_path.h"
#include "base/error.h"
#include "base/path.h"
#include "host/disk_view.h"
#include "host/this_process.h"
#include "knowledge/knowledge.h"
#include "logs/matcher.h"

namespace stackmend {
namespace {

std::string read_table_file(const std::string& path) {
  const DiskView disk;
  const std::string absolute = join_path(process_working_directory(), path);
  if (std::optional<std::string> text = disk.read_text(absolute)) return std::move(*text);
  const FileKind kind = disk.status(absolute).kind;
  if (kind == FileKind::absent) throw InputError(path + " does not exist");
  if (kind == FileKind::directory) throw InputError(path + " is a directory, not a file");
  throw InputError(path + " cannot be read");
}

}  // namespace

void ops::load_tables(Strings paths) {
  const std::string list = process_variables()["STACKMEND_TABLES"];
  for (const std::string& path : split_directory_list(list)) {
    if (!path.empty()) paths.emplace_back(path);
  }
  if (paths.empty()) return;
  Knowledge tables;
  for (const std::string& path : paths) tables.extend(read_table_file(path), path);
  check_added_log_rules(tables);
  use_knowledge(std::move(tables));
}

}  // namespace stackmend
