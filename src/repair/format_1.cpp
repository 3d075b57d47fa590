#include "repair/format_1.h"

#include <set>

#include "base/path.h"
#include "formats/requirement.h"
#include "host/disk_view.h"
#include "repair/footprint.h"
#include "repair/installer_work.h"
#include "repair/inventory.h"
#include "repair/package_footprint.h"

namespace stackmend {
namespace {

// Such as "lib/python3.11/site-packages/numpy". Empty for a path elsewhere.
std::string top_in_site_packages(std::string_view path) {
  const std::string_view inner = after(path, "-packages/");
  return inner.empty() ? ""
                       : std::string(path.substr(0, path.size() - inner.size() + before(inner, "/").size()));
}

bool is_metadata_of(std::string_view path, const ChangedPackage& package) {
  const std::string top = top_in_site_packages(path);
  const std::string_view name = file_name(top.empty() ? path : top);
  const bool is_record = top.empty() ? is_package_record(path) : name.ends_with("-info");
  return is_record && std::ranges::any_of(Strings{package.from, package.to}, [&](const std::string& version) {
           return !version.empty() && normal_package_name(name).starts_with(
                                          normal_package_name(package.name + "-" + version) + "-");
         });
}

// What the records of the repaired packages tell.
class RecordedPaths {
 public:
  RecordedPaths(const Journal& journal, const RepairRecord& record, const FileRows& rows) : m_record(record) {
    const DiskView disk;
    for (const FileRow& row : rows) {
      if (!is_package_record(row.path) || !is_own_metadata(row.path)) continue;
      for (const std::string& copy :
           {journal.saved_file(record, row.slot), join_path(journal.environment(), row.path)}) {
        for (RecordedFile& file : files_in_record(row.path, disk.read(copy).value_or(""))) {
          m_tops.insert(top_in_site_packages(file.path));
          m_paths.insert(std::move(file.path));
        }
      }
    }
  }

  bool lists(const std::string& path) const {
    const bool is_activation = path == "bin/activate" || path.ends_with("activate.d/zz-stackmend.sh");
    const bool is_opams = !m_record.packages.empty() && m_record.packages.front().tool == "opam";
    return m_paths.contains(path) || is_own_metadata(path) || is_shared_bookkeeping(path) || is_opams ||
           (is_activation && m_record.steps.size() > m_record.packages.size());
  }

  // In a directory of one of the packages, or in pip's stash.
  bool is_near(const std::string& path) const {
    const std::string top = top_in_site_packages(path);
    const auto is_named_so = [&](const ChangedPackage& package) {
      return normal_package_name(package.name) == normal_package_name(before(file_name(top), "."));
    };
    return !top.empty() && (m_tops.contains(top) || file_name(top).starts_with('~') ||
                            std::ranges::any_of(m_record.packages, is_named_so));
  }

 private:
  bool is_own_metadata(const std::string& path) const {
    return std::ranges::any_of(m_record.packages,
                               [&](const auto& each) { return is_metadata_of(path, each); });
  }

  const RepairRecord& m_record;
  std::set<std::string> m_paths;
  std::set<std::string> m_tops;
};

}  // namespace

FileRows changes_of_format_1(const Journal& journal, const RepairRecord& record) {
  const bool was_killed = !journal.has_changes(record);
  const FileRows rows =
      was_killed ? differences_from(journal.read_rows(record, "files"), journal.environment(), record.scope)
                 : journal.read_rows(record, "changes");
  const RecordedPaths recorded(journal, record, rows);
  const int64_t end = was_killed ? time_of_kill(journal, record) : INT64_MAX;
  FileRows own;
  for (FileRow row : rows) {
    const bool is_saved = facts_of(journal.saved_file(record, row.slot)).kind == FileFacts::Kind::file;
    // It saved its files only after it had listed them.
    if (was_killed && !is_saved && row.before.kind == FileFacts::Kind::file) continue;
    const bool is_directory =
        row.before.kind == FileFacts::Kind::directory || row.after.kind == FileFacts::Kind::directory;
    const bool is_gone = row.after.kind == FileFacts::Kind::absent;
    const bool is_in_time = row.after.written <= end;
    const bool is_listed = recorded.lists(row.path);
    // The installer may not have got as far as its record.
    const bool may_be_own =
        recorded.is_near(row.path) && (is_gone || is_cached_bytecode(row.path) || (was_killed && is_in_time));
    if (!is_listed && !may_be_own && !(is_directory && is_in_time)) continue;
    const bool is_doubtful = was_killed && !is_directory && (!is_listed || !is_in_time);
    if (is_doubtful) row.after = {};
    own.push_back(std::move(row));
  }
  return own;
}

}  // namespace stackmend
