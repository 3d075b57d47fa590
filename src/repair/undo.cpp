#include "repair/undo.h"

#include <map>

#include "base/format.h"
#include "base/path.h"
#include "repair/inventory.h"
#include "repair/quarantine_marks.h"
#include "repair/repair_error.h"

namespace stackmend {
namespace {

using PathKind = FileFacts::Kind;

bool is_cached_bytecode(std::string_view path) {
  return path.ends_with(".pyc") || file_name(path) == "__pycache__";
}

std::string folder_above(std::string_view path) {
  return contains(path, "/") ? std::string(parent_path(path)) : "";
}

// Compares a finished repair's changes with what is there now.
class UndoPlanner {
 public:
  UndoPlanner(const Journal& journal, const RepairRecord& record) : m_journal(journal), m_record(record) {}

  UndoPlan plan(const Strings& successors) {
    const FileRows changes = m_journal.read_rows(m_record, "changes");
    for (const FileRow& row : changes) m_known.insert(row.path);
    for (const FileRow& row : changes) weigh(row);
    if (!m_missing.empty()) {
      throw RepairError(compose(
          "the saved copies of {} are gone from {} ({}), so nothing was changed; `stackmend undo --forget` "
          "drops this repair from the journal",
          count_of(m_missing.size(), "file"), m_journal.path_of(m_record, "saved"), list_some(m_missing)));
    }
    for (const std::string& path : successors) add_newcomer(path, present(path));
    for (const std::string& path : successors) add_bytecode_of(path);
    for (const FileRow& row : changes) add_bytecode_of(row.path);
    add_emptied_folders(successors);
    FileRows rows;
    for (auto& [path, row] : m_rows) rows.push_back(std::move(row));
    UndoPlan result = plan_roll_back(std::move(rows));
    result.later_changes = std::move(m_later);
    return result;
  }

 private:
  std::string whole(std::string_view path) const { return join_path(m_journal.environment(), path); }

  // What lies behind a link is outside the environment.
  FileFacts present(const std::string& path) {
    const std::string folder = folder_above(path);
    if (!folder.empty() && !m_is_folder.contains(folder)) {
      const bool is_folder = present(folder).kind == PathKind::folder;
      m_is_folder[folder] = is_folder;
    }
    return folder.empty() || m_is_folder[folder] ? facts_of(whole(path)) : FileFacts();
  }

  // A copy of the environment, or a layer of an image, may have other times.
  bool is_as_repaired(const FileRow& row, const FileFacts& now) const {
    if (now.kind != PathKind::file || row.after.kind != PathKind::file) return looks_the_same(now, row.after);
    return now.size == row.after.size &&
           (now.written == row.after.written || checksum_of(whole(row.path)) == row.checksum);
  }

  void weigh(FileRow row) {
    const FileFacts now = present(row.path);
    const bool has_begun = m_record.state == RepairRecord::State::undoing;
    const bool is_saved =
        row.slot != 0 && facts_of(m_journal.saved_file(m_record, row.slot)).kind == PathKind::file;
    const bool is_back = looks_the_same(now, row.before) ||
                         (has_begun && row.slot != 0 && !is_saved && now.kind == PathKind::file);
    if (is_back && !is_saved) return;
    if (row.slot != 0 && !is_saved) return m_missing.push_back(row.path);
    const bool is_half_way = has_begun && now.kind == PathKind::absent;
    const bool stays_a_folder = now.kind == PathKind::folder && row.before.kind == PathKind::folder;
    if (!is_back && !is_half_way && !stays_a_folder && !is_cached_bytecode(row.path) &&
        !is_as_repaired(row, now))
      m_later.insert(row.path);
    row.after = now;
    m_rows[row.path] = row;
    if (now.kind != PathKind::folder || stays_a_folder || m_emptied.contains(row.path)) return;
    for (const FileRow& inside : inventory_below(m_journal.environment(), row.path)) {
      m_emptied.insert(inside.path);
      add_newcomer(inside.path, inside.before);
    }
  }

  void add_newcomer(const std::string& path, const FileFacts& now) {
    if (now.kind == PathKind::absent || !m_known.insert(path).second) return;
    m_rows[path] = {.path = path, .after = now};
    if (now.kind != PathKind::folder && !is_cached_bytecode(path)) m_later.insert(path);
  }

  // What Python has compiled since from a source that is now taken away.
  void add_bytecode_of(const std::string& source) {
    if (!source.ends_with(".py") || folder_above(source).empty()) return;
    const std::string cache = folder_above(source) + "/__pycache__";
    if (!m_caches.contains(cache))
      m_caches[cache] = present(cache).kind == PathKind::folder ? names_in(whole(cache)) : Strings();
    Strings& names = m_caches[cache];
    const std::string_view stem = file_name(source).substr(0, file_name(source).size() - 2);
    const size_t removed = std::erase_if(names, [&](const std::string& name) {
      if (!name.starts_with(stem) || !name.ends_with(".pyc") || m_known.contains(cache + "/" + name))
        return false;
      const FileFacts now = present(cache + "/" + name);
      if (now.written >= m_record.started) add_newcomer(cache + "/" + name, now);
      return now.written >= m_record.started;
    });
    if (removed > 0 && names.empty()) add_newcomer(cache, present(cache));
  }

  // Only an empty folder is ever removed, so naming one too many does no harm.
  void add_emptied_folders(const Strings& successors) {
    std::set<std::string> filled_again;
    for (const auto& [path, row] : m_rows) {
      if (row.before.kind == PathKind::absent) continue;
      for (std::string folder = path; !folder.empty(); folder = folder_above(folder))
        filled_again.insert(folder);
    }
    for (const std::string& path : successors) {
      for (std::string folder = folder_above(path); !folder.empty() && !filled_again.contains(folder);
           folder = folder_above(folder)) {
        if (present(folder).kind == PathKind::folder) add_newcomer(folder, present(folder));
      }
    }
  }

  const Journal& m_journal;
  const RepairRecord& m_record;
  std::map<std::string, FileRow> m_rows;
  std::set<std::string> m_known;
  std::set<std::string> m_later;
  std::set<std::string> m_emptied;
  std::map<std::string, bool> m_is_folder;
  std::map<std::string, Strings> m_caches;
  Strings m_missing;
};

// Nothing recorded which changes were the repair's, so all go. Time tells which may be the user's.
UndoPlan plan_after_a_kill(const Journal& journal, const RepairRecord& record) {
  const int64_t last_sign_of_life = facts_of(journal.state_file(record)).written;
  UndoPlan plan = plan_roll_back(changes_since(journal.read_rows(record, "files"), journal, record));
  for (const FileRow& row : plan.rows) {
    const bool holds_data = row.after.kind == PathKind::file || row.after.kind == PathKind::link;
    if (holds_data && row.after.touched >= last_sign_of_life && !is_cached_bytecode(row.path))
      plan.later_changes.insert(row.path);
  }
  return plan;
}

}  // namespace

UndoPlan plan_roll_back(FileRows changes) {
  UndoPlan plan;
  for (FileRow& row : changes) {
    if (row.before.kind == PathKind::file && row.slot == 0) {
      if (!is_cached_bytecode(row.path)) plan.beyond_recall.push_back(row.path);
    } else {
      plan.rows.push_back(std::move(row));
    }
  }
  return plan;
}

UndoPlan plan_undo(const Journal& journal, const RepairRecord& record, const Strings& successors) {
  if (!record.marks.empty()) return plan_to_put_marks_back(journal, record);
  if (record.state == RepairRecord::State::applying) return plan_after_a_kill(journal, record);
  return UndoPlanner(journal, record).plan(successors);
}

}  // namespace stackmend
