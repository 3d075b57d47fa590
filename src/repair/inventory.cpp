#include "repair/inventory.h"

#include <map>

#include "base/path.h"
#include "formats/inflate.h"
#include "host/disk_view.h"

namespace stackmend {
namespace {

// No installer writes to these. A base conda prefix holds its cache and the other environments.
bool is_never_watched(std::string_view name) {
  return is_one_of(name, {k_journal_folder, ".git", "pkgs", "envs", "conda-bld"});
}

bool is_reached_without_links(const std::string& environment, std::string_view path) {
  for (size_t end = path.find('/'); end != std::string_view::npos; end = path.find('/', end + 1)) {
    if (facts_of(join_path(environment, path.substr(0, end))).kind != FileFacts::Kind::folder) return false;
  }
  return true;
}

void add_with_contents(const std::string& environment, const std::string& path, FileRows& rows) {
  const std::string whole = join_path(environment, path);
  const FileFacts facts = facts_of(whole);
  if (facts.kind == FileFacts::Kind::absent || facts.kind == FileFacts::Kind::special) return;
  rows.push_back({.path = path, .before = facts});
  if (facts.kind != FileFacts::Kind::folder) return;
  for (const std::string& name : names_in(whole)) add_with_contents(environment, path + "/" + name, rows);
}

}  // namespace

FileRows take_inventory(const std::string& environment, const Strings& scope) {
  FileRows rows;
  for (const std::string& name : scope.empty() ? names_in(environment) : scope) {
    if (!is_never_watched(name) && is_reached_without_links(environment, name))
      add_with_contents(environment, name, rows);
  }
  return rows;
}

FileRows inventory_below(const std::string& environment, const std::string& folder) {
  FileRows rows;
  for (const std::string& name : names_in(join_path(environment, folder)))
    add_with_contents(environment, folder + "/" + name, rows);
  return rows;
}

bool looks_the_same(const FileFacts& left, const FileFacts& right) {
  if (left.kind != right.kind) return false;
  if (left.kind == FileFacts::Kind::link) return left.link_target == right.link_target;
  if (left.kind == FileFacts::Kind::file && (left.size != right.size || left.written != right.written))
    return false;
  return left.mode == right.mode;
}

uint32_t checksum_of(const std::string& path) {
  return crc32_of(DiskView().map(path).value_or(MappedFile()).bytes);
}

FileRows changes_since(const FileRows& inventory, const Journal& journal, const RepairRecord& record) {
  std::map<std::string, FileRow> paths;
  for (const FileRow& row : inventory) paths[row.path] = row;
  for (FileRow& now : take_inventory(journal.environment(), record.scope)) {
    FileRow& row = paths[now.path];
    row.path = std::move(now.path);
    row.after = std::move(now.before);
  }
  FileRows changes;
  for (auto& [path, row] : paths) {
    const bool is_file = row.before.kind == FileFacts::Kind::file;
    const bool is_alike = looks_the_same(row.before, row.after);
    if (is_alike && (!is_file || row.before.number == row.after.number)) continue;
    const FileFacts saved = is_file ? facts_of(journal.saved_file(record, row.slot)) : FileFacts();
    // A write into the file itself has also reached its saved link.
    const bool was_written_into = saved.number == row.after.number && saved.written != row.before.written;
    if (saved.kind != FileFacts::Kind::file || was_written_into) row.slot = 0;
    if (row.slot != 0 || !is_alike) changes.push_back(std::move(row));
  }
  return changes;
}

}  // namespace stackmend
