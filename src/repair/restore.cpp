#include "base/path.h"
#include "repair/quarantine_marks.h"
#include "repair/undo.h"

namespace stackmend {
namespace {

class Restorer {
 public:
  Restorer(const Journal& journal, const RepairRecord& record) : m_journal(journal), m_record(record) {}

  void keep_aside(const std::string& path) const {
    std::string kept = m_journal.path_of(m_record, "kept/" + path);
    make_folders(std::string(parent_path(kept)));
    while (facts_of(kept).kind != FileFacts::Kind::absent) kept += "~";
    move_file(whole(path), kept);
  }

  // A file that another takes the place of stays until the rename.
  void clear(const FileRow& row) const {
    if (row.after.kind == FileFacts::Kind::folder) {
      if (row.before.kind != FileFacts::Kind::folder) remove_if_empty(whole(row.path));
    } else if (row.after.kind != FileFacts::Kind::absent && row.before.kind != FileFacts::Kind::file) {
      remove_file(whole(row.path));
    }
  }

  void bring_back(const FileRow& row) {
    const std::string path = whole(row.path);
    if (row.before.kind == FileFacts::Kind::absent) return;
    if (contains(row.path, "/")) have_folder(std::string(parent_path(row.path)));
    if (row.before.kind == FileFacts::Kind::folder) have_folder(row.path);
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
  // Nothing is written through a link that has taken a folder's place.
  void have_folder(const std::string& path) {
    if (!m_folders.insert(path).second) return;
    if (contains(path, "/")) have_folder(std::string(parent_path(path)));
    const FileFacts::Kind kind = facts_of(whole(path)).kind;
    if (kind != FileFacts::Kind::folder && kind != FileFacts::Kind::absent) keep_aside(path);
    if (kind != FileFacts::Kind::folder) make_folders(whole(path));
  }

  const Journal& m_journal;
  const RepairRecord& m_record;
  std::set<std::string> m_folders;
};

}  // namespace

void carry_out(const UndoPlan& plan, const Journal& journal, RepairRecord& record, RepairRecord::State end) {
  remove_tree(journal.path_of(record, "reserve"));
  remove_tree(journal.scratch());
  if (end == RepairRecord::State::undone) remove_tree(journal.downloads());
  if (record.state == RepairRecord::State::applied) journal.set_state(record, RepairRecord::State::undoing);

  // What frees space comes first.
  Restorer restorer(journal, record);
  const auto is_kept = [&](const FileRow& row) {
    return plan.later_changes.contains(row.path) && row.after.kind != FileFacts::Kind::absent &&
           row.after.kind != FileFacts::Kind::folder;
  };
  for (auto row = plan.rows.rbegin(); row != plan.rows.rend(); ++row) {
    if (!is_kept(*row)) restorer.clear(*row);
  }
  for (auto row = plan.rows.rbegin(); row != plan.rows.rend(); ++row) {
    if (is_kept(*row)) restorer.keep_aside(row->path);
    if (row->after.kind == FileFacts::Kind::folder) restorer.clear(*row);
  }
  for (const FileRow& row : plan.rows) restorer.bring_back(row);
  // A kill may leave a draft beside what is watched, where no row knows it.
  for (const std::string& watched : record.scope)
    remove_tree(join_path(parent_path(restorer.whole(watched)), k_draft_name));
  // Last, since a folder may be read-only.
  for (const FileRow& row : plan.rows) {
    if (row.before.kind == FileFacts::Kind::folder) set_access(restorer.whole(row.path), row.before);
  }
  put_marks_back(plan, journal, record);
  journal.set_state(record, end);
  journal.drop_saved_files(record);
}

}  // namespace stackmend
