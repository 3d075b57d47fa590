#include "repair/undo.h"

#include "base/format.h"
#include "base/path.h"
#include "formats/inflate.h"
#include "host/disk_view.h"
#include "repair/footprint.h"
#include "repair/format_1.h"
#include "repair/installer_work.h"
#include "repair/inventory.h"
#include "repair/quarantine_marks.h"
#include "repair/repair_error.h"

namespace stackmend {
namespace {

using PathKind = FileFacts::Kind;

// Compares a repair's changes with what is there now.
class UndoPlanner {
 public:
  // `killed_at` is set where the changes were not recorded when the installer ended.
  UndoPlanner(const Journal& journal, const RepairRecord& record, std::optional<int64_t> killed_at)
      : m_journal(journal), m_record(record), m_killed_at(killed_at), m_present(journal.environment()) {}

  UndoPlan plan(const FileRows& changes, const LaterFiles& later) {
    m_known = later.of_other_packages;
    for (const FileRow& row : changes) m_known.insert(row.path);
    for (const FileRow& row : changes) {
      if (!is_taken_over(row, later)) weigh(row);
    }
    if (!m_missing.empty()) {
      throw RepairError(compose(
          "the saved copies of {} are gone from {} ({}), so nothing was changed; `stackmend undo --forget` "
          "drops this repair from the journal",
          count_of(m_missing.size(), "file"), m_journal.path_of(m_record, "saved"), list_some(m_missing)));
    }
    for (const std::string& path : later.of_successors) add_newcomer(path, m_present.facts(path));
    for (const std::string& path : later.of_successors) add_bytecode_of(path);
    for (const FileRow& row : changes) add_bytecode_of(row.path);
    add_emptied_directories(later.of_successors);
    m_plan.has_later_work |= !later.of_successors.empty();
    for (auto& [path, row] : m_rows) m_plan.rows.push_back(std::move(row));
    return std::move(m_plan);
  }

 private:
  // A later package has this file too, such as a namespace's __init__.py.
  bool is_taken_over(const FileRow& row, const LaterFiles& later) {
    return later.of_other_packages.contains(row.path) && m_present.facts(row.path).kind != PathKind::absent;
  }

  // A copy of the environment, or a layer of an image, may have other times.
  bool is_as_repaired(const FileRow& row, const FileFacts& now) const {
    if (now.kind != PathKind::file || row.after.kind != PathKind::file) return looks_the_same(now, row.after);
    return now.size == row.after.size &&
           (now.written == row.after.written || checksum_of(m_present.whole(row.path)) == row.checksum);
  }

  void weigh(FileRow row) {
    const FileFacts now = m_present.facts(row.path);
    const FileFacts saved = row.slot != 0 ? facts_of(m_journal.saved_file(m_record, row.slot)) : FileFacts();
    const bool has_begun = m_record.state == RepairRecord::State::undoing;
    const bool is_saved = saved.kind == PathKind::file;
    const bool was_moved_back = has_begun && row.slot != 0 && !is_saved;
    const bool is_back = looks_the_same(now, row.before) || was_moved_back;
    if (is_back && !is_saved) return;
    if (row.slot != 0 && !is_saved) return m_missing.push_back(row.path);

    const bool is_half_way = has_begun && now.kind == PathKind::absent;
    const bool is_directory = now.kind == PathKind::directory && row.before.kind != PathKind::file &&
                              row.before.kind != PathKind::link;
    const bool has_changed_since = !is_back && !is_half_way && !is_directory &&
                                   !is_cached_bytecode(row.path) && !is_as_repaired(row, now);
    if (has_changed_since && is_shared_bookkeeping(row.path)) return take_out_of_log(row);
    // The installer never replaced it, and what was written into it is in the saved link as well.
    const bool is_the_saved_file =
        is_saved && now.kind == PathKind::file && now.number != 0 && now.number == saved.number;
    if (has_changed_since && is_the_saved_file) return;

    const bool is_unsaved = row.before.kind == PathKind::file && row.slot == 0;
    const bool was_written_into = is_saved && (saved.size != row.before.size ||
                                               (saved.names > 1 && saved.written != row.before.written));
    if ((is_unsaved || was_written_into) && !is_cached_bytecode(row.path))
      m_plan.beyond_recall.push_back(row.path);
    if (is_unsaved) return;
    if (has_changed_since) add_later_change(row.path, now);
    row.after = now;
    m_rows[row.path] = row;
    // A directory that stands where a file or a link has to come back.
    if (now.kind != PathKind::directory || is_directory) return;
    for (const FileRow& inside : inventory_below(m_journal.environment(), row.path))
      add_newcomer(inside.path, inside.before);
  }

  // conda reads the packages that the user asked for from its history.
  void take_out_of_log(const FileRow& row) {
    const DiskView disk;
    const std::string now = disk.read(m_present.whole(row.path)).value_or("");
    const bool has_grown = row.slot != 0 && row.after.kind == PathKind::file && now.size() > row.after.size &&
                           crc32_of(std::string_view(now).substr(0, row.after.size)) == row.checksum;
    if (!has_grown || row.path != "conda-meta/history") return;
    m_plan.shortened_logs[row.path] =
        disk.read(m_journal.saved_file(m_record, row.slot)).value_or("") + now.substr(row.after.size);
  }

  void add_later_change(const std::string& path, const FileFacts& now) {
    m_plan.later_changes.insert(path);
    m_plan.has_later_work |= !m_killed_at || now.written > *m_killed_at;
  }

  void add_newcomer(const std::string& path, const FileFacts& now) {
    if (now.kind == PathKind::absent || !m_known.insert(path).second) return;
    m_rows[path] = {.path = path, .after = now};
    if (now.kind != PathKind::directory && !is_cached_bytecode(path)) add_later_change(path, now);
  }

  // What Python has compiled since from a source that is now taken away.
  void add_bytecode_of(const std::string& source) {
    if (!source.ends_with(".py") || directory_above(source).empty()) return;
    const auto add_if_new = [&](const std::string& path) {
      const FileFacts now = m_present.facts(path);
      if (now.written >= m_record.started) add_newcomer(path, now);
    };
    add_if_new(source + "c");
    const std::string cache = directory_above(source) + "/__pycache__";
    const auto [names, is_first] = m_caches.try_emplace(cache);
    if (is_first) names->second = m_present.names(cache);
    // It goes only if this leaves it empty.
    if (is_first) add_if_new(cache);
    const std::string_view stem = file_name(source).substr(0, file_name(source).size() - 2);
    for (auto name = std::ranges::lower_bound(names->second, stem);
         name != names->second.end() && name->starts_with(stem); ++name) {
      if (is_cached_bytecode(cache + "/" + *name)) add_if_new(cache + "/" + *name);
    }
  }

  // Only an empty directory is ever removed, so naming one too many does no harm.
  void add_emptied_directories(const Strings& successors) {
    std::set<std::string> filled_again;
    for (const auto& [path, row] : m_rows) {
      if (row.before.kind == PathKind::absent) continue;
      for (std::string above = path; !above.empty(); above = directory_above(above))
        filled_again.insert(above);
    }
    for (const std::string& path : successors) {
      for (std::string above = directory_above(path); !above.empty() && !filled_again.contains(above);
           above = directory_above(above)) {
        const FileFacts now = m_present.facts(above);
        if (now.kind == PathKind::directory) add_newcomer(above, now);
      }
    }
  }

  const Journal& m_journal;
  const RepairRecord& m_record;
  std::optional<int64_t> m_killed_at;
  PresentFiles m_present;
  UndoPlan m_plan;
  std::map<std::string, FileRow> m_rows;
  std::set<std::string> m_known;
  std::map<std::string, Strings> m_caches;
  Strings m_missing;
};

FileRows changes_of(const Journal& journal, const RepairRecord& record) {
  if (record.format == 1) return changes_of_format_1(journal, record);
  if (journal.has_changes(record)) return journal.read_rows(record, "changes");
  return installer_work_before_kill(journal, record, journal.read_rows(record, "files"));
}

}  // namespace

UndoPlan plan_undo(const Journal& journal, const RepairRecord& record, const FileRows& changes) {
  return UndoPlanner(journal, record, std::nullopt).plan(changes, {});
}

UndoPlan plan_undo(const Journal& journal, const RepairRecord& record, const LaterFiles& later) {
  if (!record.marks.empty()) return plan_to_put_marks_back(journal, record);
  std::optional<int64_t> killed_at;
  if (!journal.has_changes(record)) killed_at = time_of_kill(journal, record);
  return UndoPlanner(journal, record, killed_at).plan(changes_of(journal, record), later);
}

}  // namespace stackmend
