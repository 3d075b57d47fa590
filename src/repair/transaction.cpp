#include "repair/transaction.h"

#include <set>

#include "base/path.h"
#include "repair/installer_work.h"
#include "repair/inventory.h"

namespace stackmend {
namespace {

constexpr size_t k_reserve_size = size_t{256} * 1024;
constexpr auto k_pulse = std::chrono::milliseconds(100);

// Installers replace all other files by rename.
bool is_written_in_place(std::string_view path) {
  return is_shared_bookkeeping(path) && !path.starts_with(".opam-switch/sources/") &&
         !path.starts_with(".opam-switch/build/");
}

// Zeros would take no room on a file system that compresses.
std::string incompressible_bytes(size_t size) {
  std::string bytes(size, '\0');
  uint32_t noise = 1;
  for (char& c : bytes) c = static_cast<char>((noise = noise * 1664525 + 1013904223) >> 24);
  return bytes;
}

}  // namespace

Transaction::Transaction(const Journal& journal, RepairRecord record, const Footprint& footprint,
                         Strings scope)
    : m_journal(journal), m_record(std::move(record)), m_scope(std::move(scope)), m_claims(footprint.rows()) {
  m_record.state = RepairRecord::State::applying;
  m_record.directories = footprint.directories();
  journal.add(m_record);
  try {
    write_whole_file(journal.path_of(m_record, "reserve"), incompressible_bytes(k_reserve_size));
    m_inventory = take_inventory(journal.environment(), m_scope);
    size_t slot = 0;
    for (FileRow& row : m_claims) {
      row.before = facts_of(join_path(journal.environment(), row.path));
      if (row.before.kind != FileFacts::Kind::file) continue;
      row.slot = ++slot;
      save(row);
    }
    flush_copies_in(journal.path_of(m_record, "saved"));
    write_whole_file(journal.path_of(m_record, "files"), format_file_rows(m_claims));
    journal.write(m_record);
    journal.set_state(m_record, RepairRecord::State::applying);
    // With an inode of its own, such a file can be written without touching an environment that shares it.
    for (const FileRow& row : m_claims) {
      const std::string path = join_path(journal.environment(), row.path);
      if (row.slot != 0 && row.before.names > 1 && is_written_in_place(row.path)) copy_whole_file(path, path);
    }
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

// A hard link saves a file whatever its size, but only while nobody can write to it under another name, as
// through uv's cache or a sibling environment.
void Transaction::save(const FileRow& row) const {
  const std::string path = join_path(m_journal.environment(), row.path);
  const std::string saved = m_journal.saved_file(m_record, row.slot);
  const bool may_be_written = row.before.names > 1 || is_written_in_place(row.path);
  if (may_be_written || !try_hard_link(path, saved)) copy_whole_file(path, saved, Flush::later);
}

void Transaction::record_changes() {
  m_changes = installer_work(m_journal, m_record, m_claims, m_inventory);
  remove_tree(m_journal.scratch());
  write_whole_file(m_journal.path_of(m_record, "changes"), format_file_rows(*m_changes));
}

void Transaction::commit() {
  m_journal.set_state(m_record, RepairRecord::State::applied);
  std::set<size_t> needed;
  for (const FileRow& row : m_changes.value()) needed.insert(row.slot);
  for (const FileRow& row : m_claims) {
    if (row.slot != 0 && !needed.contains(row.slot)) remove_tree(m_journal.saved_file(m_record, row.slot));
  }
  remove_tree(m_journal.path_of(m_record, "files"));
}

UndoResult Transaction::roll_back() {
  if (!m_changes) m_changes = installer_work(m_journal, m_record, m_claims, m_inventory);
  const auto attempt = [&] {
    return carry_out(plan_undo(m_journal, m_record, *m_changes), m_journal, m_record,
                     RepairRecord::State::rolled_back);
  };
  UndoResult result;
  try {
    result = attempt();
  } catch (const FileError&) {
    remove_tree(m_journal.downloads());
    result = attempt();
  }
  result.left_alone.clear();
  for (FileRow& row : differences_from(m_inventory, m_journal.environment(), m_scope)) {
    const bool differs = !looks_the_same(row.before, row.after) && !is_cached_bytecode(row.path);
    if (differs && !includes(result.not_restored, row.path)) result.left_alone.push_back(std::move(row.path));
  }
  return result;
}

}  // namespace stackmend
