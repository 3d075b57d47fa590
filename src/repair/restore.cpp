#include "base/path.h"
#include "repair/inventory.h"
#include "repair/quarantine_marks.h"
#include "repair/undo.h"

namespace stackmend {
namespace {

class Restorer {
 public:
  Restorer(const Journal& journal, const RepairRecord& record) : m_journal(journal), m_record(record) {}

  void keep_aside(const std::string& path) const {
    std::string kept = m_journal.path_of(m_record, "kept/" + path);
    make_directories(std::string(parent_path(kept)));
    while (facts_of(kept).kind != FileFacts::Kind::absent) kept += "~";
    move_file(whole(path), kept);
  }

  // A file that another takes the place of stays until the rename.
  void clear(const FileRow& row) const {
    if (row.after.kind == FileFacts::Kind::directory) {
      if (row.before.kind != FileFacts::Kind::directory) remove_if_empty(whole(row.path));
    } else if (row.after.kind != FileFacts::Kind::absent && row.before.kind != FileFacts::Kind::file) {
      remove_file(whole(row.path));
    }
  }

  void bring_back(const FileRow& row) {
    const std::string path = whole(row.path);
    if (row.before.kind == FileFacts::Kind::absent) return;
    if (contains(row.path, "/")) have_directory(std::string(parent_path(row.path)));
    if (row.before.kind == FileFacts::Kind::directory) have_directory(row.path);
    if (row.before.kind == FileFacts::Kind::link) make_symbolic_link(row.before.link_target, path);
    if (row.before.kind == FileFacts::Kind::file) {
      const std::string saved = m_journal.saved_file(m_record, row.slot);
      if (facts_of(saved).mode != row.before.mode) set_access(saved, row.before);
      move_file(saved, path);
    } else if (row.before.kind == FileFacts::Kind::link) {
      set_access(path, row.before);
    }
  }

  std::string whole(const std::string& path) const { return join_path(m_journal.environment(), path); }

 private:
  // Nothing is written through a link that has taken a directory's place.
  void have_directory(const std::string& path) {
    if (!m_directories.insert(path).second) return;
    if (contains(path, "/")) have_directory(std::string(parent_path(path)));
    const FileFacts::Kind kind = facts_of(whole(path)).kind;
    if (kind != FileFacts::Kind::directory && kind != FileFacts::Kind::absent) keep_aside(path);
    if (kind != FileFacts::Kind::directory) make_directories(whole(path));
  }

  const Journal& m_journal;
  const RepairRecord& m_record;
  std::set<std::string> m_directories;
};

// Claims nothing that was not seen on the disk.
UndoResult verify(const UndoPlan& plan, const Journal& journal, const RepairRecord& record) {
  UndoResult result{.not_restored = plan.beyond_recall, .kept_in = journal.path_of(record, "kept")};
  PresentFiles present(journal.environment());
  for (const FileRow& row : plan.rows) {
    const FileFacts now = present.facts(row.path);
    const bool is_back = now.kind == row.before.kind && now.link_target == row.before.link_target &&
                         (now.kind != FileFacts::Kind::file || now.size == row.before.size);
    if (plan.later_changes.contains(row.path) && row.after.kind != FileFacts::Kind::absent)
      result.kept.push_back(row.path);
    if (is_back || is_cached_bytecode(row.path)) continue;
    if (now.kind != FileFacts::Kind::directory || row.before.kind != FileFacts::Kind::absent) {
      add_once(result.not_restored, row.path);
      continue;
    }
    // The repair made this directory, and something else has moved in.
    for (const std::string& name : present.names(row.path)) {
      const std::string path = row.path + "/" + name;
      if (!std::ranges::binary_search(plan.rows, path, {}, &FileRow::path)) result.left_alone.push_back(path);
    }
  }
  return result;
}

}  // namespace

UndoResult carry_out(const UndoPlan& plan, const Journal& journal, RepairRecord& record,
                     RepairRecord::State end) {
  remove_tree(journal.path_of(record, "reserve"));
  remove_tree(journal.scratch());
  if (end == RepairRecord::State::undone) remove_tree(journal.downloads());
  journal.set_state(record, RepairRecord::State::undoing);

  // What frees space comes first.
  Restorer restorer(journal, record);
  const auto is_kept = [&](const FileRow& row) {
    return plan.later_changes.contains(row.path) && row.after.kind != FileFacts::Kind::absent &&
           row.after.kind != FileFacts::Kind::directory;
  };
  for (auto row = plan.rows.rbegin(); row != plan.rows.rend(); ++row) {
    if (!is_kept(*row)) restorer.clear(*row);
  }
  for (auto row = plan.rows.rbegin(); row != plan.rows.rend(); ++row) {
    if (is_kept(*row)) restorer.keep_aside(row->path);
    if (row->after.kind == FileFacts::Kind::directory) restorer.clear(*row);
  }
  for (const FileRow& row : plan.rows) restorer.bring_back(row);
  for (const auto& [path, text] : plan.shortened_logs) {
    const FileFacts log = facts_of(restorer.whole(path));
    write_whole_file(restorer.whole(path), text);
    set_access(restorer.whole(path), log);
  }
  // A kill may leave a draft beside a file that stackmend itself wrote.
  for (const char* directory : {"", "bin", "conda-meta", "etc/conda/activate.d", "etc/conda/deactivate.d"})
    remove_drafts(restorer.whole(directory));
  // Last, since a directory may be read-only.
  for (const FileRow& row : plan.rows) {
    if (row.before.kind == FileFacts::Kind::directory) set_access(restorer.whole(row.path), row.before);
  }
  put_marks_back(plan, journal, record);
  UndoResult result = verify(plan, journal, record);
  journal.set_state(record, end);
  journal.drop_saved_files(record);
  return result;
}

}  // namespace stackmend
