#include "repair/transaction.h"

#include <set>

#include "base/path.h"
#include "base/task_queue.h"
#include "repair/inventory.h"
#include "repair/undo.h"

namespace stackmend {
namespace {

constexpr size_t k_reserve_size = size_t{256} * 1024;
constexpr auto k_pulse = std::chrono::milliseconds(100);

// conda appends to its history, pip edits easy-install.pth, and the scripts of conda and opam packages
// rewrite their indexes.
bool is_written_in_place(std::string_view path) {
  const std::string_view name = file_name(path);
  const std::string_view folder = file_name(parent_path(path));
  if (folder == "conda-meta") return !name.ends_with(".json");
  if (path.starts_with(".opam-switch/"))
    return !path.starts_with(".opam-switch/sources/") && !path.starts_with(".opam-switch/build/");
  return (name.ends_with(".pth") && folder.ends_with("-packages")) || name.ends_with(".cache") ||
         is_one_of(name, {".lock", ".messages.txt", "ld.conf", "gschemas.compiled"});
}

bool is_within(std::string_view path, const std::set<std::string_view>& reach) {
  for (size_t end = path.size(); end != std::string_view::npos && end > 0; end = path.rfind('/', end - 1)) {
    if (reach.contains(path.substr(0, end))) return true;
  }
  return false;
}

}  // namespace

Transaction::Transaction(const Journal& journal, RepairRecord record)
    : m_journal(journal), m_record(std::move(record)) {
  m_record.state = RepairRecord::State::applying;
  journal.add(m_record);
  try {
    // Zeros would take no room on a file system that compresses.
    std::string reserve(k_reserve_size, '\0');
    uint32_t noise = 1;
    for (char& c : reserve) c = static_cast<char>((noise = noise * 1664525 + 1013904223) >> 24);
    write_whole_file(journal.path_of(m_record, "reserve"), reserve);
    const std::string trial = journal.saved_file(m_record, 0);
    m_saves_everything = links_cost_nothing(journal.environment()) &&
                         try_hard_link(journal.path_of(m_record, "reserve"), trial);
    remove_file(trial);

    m_inventory = take_inventory(journal.environment(), m_record.scope);
    for (size_t i = 0; i < m_inventory.size(); ++i) {
      if (m_inventory[i].before.kind == FileFacts::Kind::file) m_inventory[i].slot = i + 1;
    }
    write_whole_file(journal.path_of(m_record, "files"), format_file_rows(m_inventory));
    journal.write(m_record);
    journal.set_state(m_record, RepairRecord::State::applying);
  } catch (const FileError&) {
    journal.forget(m_record);
    throw;
  }
  m_pulse = std::thread([this, state = journal.state_file(m_record)] {
    std::unique_lock lock(m_mutex);
    while (!m_ending.wait_for(lock, k_pulse, [&] { return m_has_ended; })) touch_file(state);
  });
}

Transaction::~Transaction() {
  {
    const std::lock_guard lock(m_mutex);
    m_has_ended = true;
  }
  m_ending.notify_one();
  m_pulse.join();
}

void Transaction::save(const FileRow& row) const {
  const std::string path = join_path(m_journal.environment(), row.path);
  const std::string saved = m_journal.saved_file(m_record, row.slot);
  if (facts_of(saved).kind != FileFacts::Kind::absent) return;
  const FileFacts now = facts_of(path);
  if (!looks_the_same(now, row.before)) return;
  const bool is_at_risk = is_written_in_place(row.path);
  if ((is_at_risk && now.names == 1) || !try_hard_link(path, saved)) copy_whole_file(path, saved);
  // With an inode of its own, it can be changed without touching the saved one or a sibling.
  if (is_at_risk && now.names > 1) copy_whole_file(path, path);
}

void Transaction::prepare(const Strings& reach, const Strings& steps,
                          const std::vector<ChangedPackage>& packages) {
  m_record.steps.insert(m_record.steps.end(), steps.begin(), steps.end());
  m_record.packages.insert(m_record.packages.end(), packages.begin(), packages.end());
  m_journal.write(m_record);
  const std::set<std::string_view> reached(reach.begin(), reach.end());
  for (const FileRow& row : m_inventory) {
    if (row.slot == 0) continue;
    if (m_saves_everything || reach.empty() || is_within(row.path, reached) || is_written_in_place(row.path))
      save(row);
  }
  flush_folder(m_journal.path_of(m_record, "saved"));
}

void Transaction::commit() {
  remove_tree(m_journal.scratch());
  FileRows changes = changes_since(m_inventory, m_journal, m_record);
  parallel_for(changes.size(), [&](size_t i) {
    if (changes[i].after.kind == FileFacts::Kind::file)
      changes[i].checksum = checksum_of(join_path(m_journal.environment(), changes[i].path));
  });
  write_whole_file(m_journal.path_of(m_record, "changes"), format_file_rows(changes));
  m_journal.set_state(m_record, RepairRecord::State::applied);

  std::set<size_t> needed;
  for (const FileRow& row : changes) needed.insert(row.slot);
  for (const FileRow& row : m_inventory) {
    if (row.slot != 0 && !needed.contains(row.slot)) remove_tree(m_journal.saved_file(m_record, row.slot));
  }
  remove_tree(m_journal.path_of(m_record, "files"));
}

Strings Transaction::roll_back() {
  // All that differs is this repair's own work.
  const auto attempt = [&] {
    UndoPlan plan = plan_roll_back(changes_since(m_inventory, m_journal, m_record));
    carry_out(plan, m_journal, m_record, RepairRecord::State::rolled_back);
    return plan.beyond_recall;
  };
  try {
    return attempt();
  } catch (const FileError&) {
    remove_tree(m_journal.downloads());
    return attempt();
  }
}

}  // namespace stackmend
