#include "repair/quarantine_marks.h"

#include "base/format.h"
#include "base/path.h"
#include "formats/macho/apple_double.h"
#include "formats/macho/quarantine.h"
#include "host/disk_view.h"
#include "host/file_attributes.h"

namespace stackmend {
namespace {

// An attribute belongs to the inode, and so to every hard link of the file.
void set_own_mark(const std::string& path, const std::optional<std::string>& value) {
  if (facts_of(path).names > 1) copy_whole_file(path, path);
  set_attribute(path, k_quarantine_attribute, value);
}

void lift_from_apple_double(const std::string& path, const std::string& saved) {
  const FileFacts old = facts_of(path);
  if (!try_hard_link(path, saved)) copy_whole_file(path, saved);
  write_whole_file(
      path, without_apple_double_attribute(DiskView().read(path).value_or(""), k_quarantine_attribute));
  set_access(path, old);
}

}  // namespace

void lift_quarantine(const Journal& journal, RepairRecord& record, const Strings& paths) {
  // The attribute, the file beside it, and one under each __MACOSX directory.
  constexpr size_t k_most_marks_of_a_file = 8;
  for (const std::string& path : paths) {
    for (size_t count = 0; count < k_most_marks_of_a_file; ++count) {
      const std::optional<QuarantineMark> mark = find_quarantine_mark(DiskView(), path);
      if (!mark) break;
      const bool is_attribute = mark->apple_double.empty();
      const std::string& holder = is_attribute ? path : mark->apple_double;
      record.marks.push_back(
          {std::string(relative_path(holder, journal.environment())), mark->value, !is_attribute});
      journal.write(record);
      journal.set_state(record, RepairRecord::State::applying);
      if (is_attribute) {
        set_own_mark(path, std::nullopt);
      } else {
        lift_from_apple_double(holder, journal.saved_file(record, record.marks.size()));
      }
    }
  }
}

UndoPlan plan_to_put_marks_back(const Journal& journal, const RepairRecord& record) {
  UndoPlan plan;
  const DiskView disk;
  for (size_t i = 0; i < record.marks.size(); ++i) {
    const LiftedMark& mark = record.marks[i];
    const std::string path = join_path(journal.environment(), mark.holder);
    const std::optional<std::string> saved = disk.read(journal.saved_file(record, i + 1));
    const std::string now = mark.is_apple_double ? disk.read(path).value_or("") : "";
    const bool is_back = mark.is_apple_double
                             ? apple_double_attribute(now, k_quarantine_attribute) == mark.value
                             : disk.attribute(path, k_quarantine_attribute).has_value();
    if (is_back) continue;
    if (facts_of(path).kind != FileFacts::Kind::file || (mark.is_apple_double && !saved)) {
      plan.beyond_recall.push_back(mark.holder);
      continue;
    }
    plan.marks.push_back(i);
    if (mark.is_apple_double && now != without_apple_double_attribute(*saved, k_quarantine_attribute))
      plan.later_changes.insert(mark.holder);
  }
  return plan;
}

void put_marks_back(const UndoPlan& plan, const Journal& journal, const RepairRecord& record) {
  for (const LiftedMark& mark : record.marks)
    remove_drafts(std::string(parent_path(join_path(journal.environment(), mark.holder))));
  for (const size_t i : plan.marks) {
    const LiftedMark& mark = record.marks[i];
    const std::string path = join_path(journal.environment(), mark.holder);
    if (!mark.is_apple_double) {
      set_own_mark(path, mark.value);
      continue;
    }
    if (plan.later_changes.contains(mark.holder)) {
      make_directories(journal.path_of(record, "kept"));
      copy_whole_file(path, journal.path_of(record, compose("kept/{}{}", i + 1, file_name(path))));
    }
    move_file(journal.saved_file(record, i + 1), path);
  }
}

}  // namespace stackmend
