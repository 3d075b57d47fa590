#include "repair/installer_work.h"

#include <set>

#include "base/path.h"
#include "base/task_queue.h"
#include "host/disk_view.h"
#include "repair/footprint.h"
#include "repair/inventory.h"
#include "repair/package_footprint.h"

namespace stackmend {
namespace {

class InstallerWork {
 public:
  InstallerWork(const Journal& journal, const RepairRecord& record, const FileRows& inventory,
                std::optional<int64_t> killed_at)
      : m_record(record),
        m_present(journal.environment()),
        m_environment(journal.environment()),
        m_killed_at(killed_at) {
    for (const FileRow& row : inventory) m_earlier[row.path] = &row.before;
  }

  FileRows find(const FileRows& claims) {
    for (const FileRow& row : claims) m_rows[row.path] = row;
    add_own_directories();
    add_newly_recorded();
    add_stashed(claims);

    FileRows rows;
    std::vector<FileFacts> present;
    for (const auto& [path, row] : m_rows) {
      FileFacts now = m_present.facts(path);
      if (is_untouched(row.before, now) || now.kind == FileFacts::Kind::special) continue;
      rows.push_back(row);
      present.push_back(std::move(now));
    }
    parallel_for(rows.size(), [&](size_t i) {
      FileRow& row = rows[i];
      const uint32_t checksum =
          present[i].kind == FileFacts::Kind::file ? checksum_of(m_present.whole(row.path)) : 0;
      row.after = is_installers(row, present[i], checksum) ? present[i] : FileFacts();
      row.checksum = checksum;
    });
    return rows;
  }

 private:
  FileRow& row_for(const std::string& path) {
    const auto [found, is_first] = m_rows.try_emplace(path, FileRow{.path = path});
    if (is_first && m_earlier.contains(path)) found->second.before = *m_earlier[path];
    if (is_first && contains(path, "/")) row_for(directory_above(path));
    return found->second;
  }

  void add_own_directories() {
    for (const std::string& directory : m_record.directories) {
      if (m_present.facts(directory).kind != FileFacts::Kind::directory) continue;
      for (const FileRow& inside : inventory_below(m_environment, directory))
        row_for(inside.path).after = k_generated;
    }
  }

  // Headers and some scripts get their places from the installer.
  void add_newly_recorded() {
    for (const auto& [path, row] : m_rows) {
      if (!is_package_record(path) || is_untouched(row.before, m_present.facts(path))) continue;
      for (const RecordedFile& file :
           files_in_record(path, DiskView().read(m_present.whole(path)).value_or("")))
        m_recorded_sizes[file.path] = file.size;
    }
    for (const auto& [path, size] : m_recorded_sizes) {
      FileRow& row = row_for(path);
      if (row.after.kind == FileFacts::Kind::absent) row.after = k_generated;
    }
  }

  // Until it has finished, pip keeps a directory that it removes as `~ame`, and conda a file under a suffix.
  void add_stashed(const FileRows& claims) {
    std::set<std::pair<uint64_t, int64_t>> old_files;
    for (const FileRow& row : claims) old_files.emplace(row.before.size, row.before.written);
    const auto add_if_old = [&](const std::string& path, const FileFacts& now) {
      if (now.kind == FileFacts::Kind::directory || old_files.contains({now.size, now.written}))
        m_rows.try_emplace(path, FileRow{.path = path, .after = now});
    };
    for (const FileRow& row : claims) {
      if (row.before.kind != FileFacts::Kind::directory) continue;
      for (const std::string& name : m_present.names(row.path)) {
        const bool is_pips = name.starts_with('~');
        const bool is_condas =
            name.ends_with(".c~") || name.ends_with(".conda_trash") || name.ends_with(".mamba_trash");
        if (!is_pips && !is_condas) continue;
        const std::string path = row.path + "/" + name;
        const FileFacts now = m_present.facts(path);
        if (now.touched < m_record.started) continue;
        add_if_old(path, now);
        if (now.kind != FileFacts::Kind::directory) continue;
        for (const FileRow& inside : inventory_below(m_environment, path))
          add_if_old(inside.path, inside.before);
      }
    }
  }

  bool is_metadata(const std::string& path) const {
    const auto holds_it = [&](const std::string& directory) { return is_inside(path, directory); };
    return is_shared_bookkeeping(path) || is_package_record(path) ||
           std::ranges::any_of(m_record.directories, holds_it);
  }

  bool may_be_generated(const std::string& path, const FileFacts& now) const {
    if (is_metadata(path) || now.size == 0) return true;
    const auto recorded = m_recorded_sizes.find(path);
    if (recorded != m_recorded_sizes.end() && recorded->second) return now.size == *recorded->second;
    return !m_killed_at;
  }

  bool is_installers(const FileRow& claim, const FileFacts& now, uint32_t checksum) const {
    if (now.kind == FileFacts::Kind::absent || now.kind == FileFacts::Kind::directory) return true;
    if (is_cached_bytecode(claim.path)) return true;
    const bool is_of_its_time = !m_killed_at || now.written <= *m_killed_at;
    if (claim.is_generated()) return is_of_its_time && may_be_generated(claim.path, now);
    if (now.kind != claim.after.kind) return false;
    if (now.kind == FileFacts::Kind::link) return now.link_target == claim.after.link_target;
    if (now.size == claim.after.size) return checksum == claim.checksum || now.written == claim.after.written;
    // A kill or a full disk cuts a file at the end of a block.
    constexpr uint64_t k_block_size = 4096;
    return is_of_its_time && now.size < claim.after.size && now.size % k_block_size == 0;
  }

  const RepairRecord& m_record;
  PresentFiles m_present;
  std::string m_environment;
  std::optional<int64_t> m_killed_at;
  std::map<std::string_view, const FileFacts*> m_earlier;
  std::map<std::string, FileRow> m_rows;
  std::map<std::string, std::optional<uint64_t>> m_recorded_sizes;
};

}  // namespace

FileRows installer_work(const Journal& journal, const RepairRecord& record, const FileRows& claims,
                        const FileRows& inventory) {
  return InstallerWork(journal, record, inventory, std::nullopt).find(claims);
}

FileRows installer_work_before_kill(const Journal& journal, const RepairRecord& record,
                                    const FileRows& claims) {
  return InstallerWork(journal, record, {}, time_of_kill(journal, record)).find(claims);
}

int64_t time_of_kill(const Journal& journal, const RepairRecord& record) {
  // A running repair touches its state file several times in this span.
  constexpr int64_t k_nanoseconds_between_signs_of_life = 400'000'000;
  return facts_of(journal.state_file(record)).written + k_nanoseconds_between_signs_of_life;
}

}  // namespace stackmend
