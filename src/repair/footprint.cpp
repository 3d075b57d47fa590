#include "repair/footprint.h"

#include "base/format.h"
#include "base/path.h"
#include "host/disk_view.h"
#include "repair/inventory.h"
#include "repair/repair_error.h"

namespace stackmend {
namespace {

// In lower case. Empty for a path elsewhere.
std::string below_site_packages(std::string_view path) {
  return lower(after(path, contains(path, "/site-packages/") ? "/site-packages/" : "/dist-packages/"));
}

std::string first_link_in(std::string_view directory) {
  while (directory.size() > 1 && facts_of(std::string(directory)).kind != FileFacts::Kind::link)
    directory = parent_path(directory);
  return std::string(directory);
}

}  // namespace

// uv empties the target of a linked package directory, and pip leaves it and removes the link.
const std::string& Footprint::resolved_directory(const std::string& directory) {
  if (const auto known = m_resolved.find(directory); known != m_resolved.end()) return known->second;
  const DiskView disk;
  const std::string real = disk.real_path(directory);
  const bool is_inner = is_inside(real, m_environment);
  const std::string below = below_site_packages(directory);
  const bool is_redirected = !below.empty() && below != below_site_packages(real);
  if (!is_inner || is_redirected) {
    const std::string link = first_link_in(directory);
    if (real == directory || link.size() <= 1)
      throw RepairError(compose("{} lies outside the environment, where an undo could not reach", directory));
    throw RepairError(
        compose("{} is a link to {}, which an installer would change too; move that directory "
                "in place of the link first",
                link, disk.real_path(link)));
  }
  return m_resolved[directory] = real;
}

Footprint::Entry& Footprint::entry_at(const std::string& inner_path) {
  const auto [found, is_first] = m_entries.try_emplace(m_os == Os::linux ? inner_path : lower(inner_path));
  if (is_first) {
    found->second.row = {.path = inner_path, .before = facts_of(join_path(m_environment, inner_path))};
    if (contains(inner_path, "/")) entry_at(directory_above(inner_path));
  }
  return found->second;
}

Footprint::Entry& Footprint::entry_for(const std::string& path) {
  const std::string real = join_path(resolved_directory(std::string(parent_path(path))), file_name(path));
  const std::string inner(relative_path(real, m_environment));
  if (!stays_inside(inner)) throw RepairError(compose("{} is not a path that a repair may change", path));
  Entry& entry = entry_at(inner);
  entry.given_path = path;
  return entry;
}

void Footprint::add_old(const std::string& path) {
  const FileFacts::Kind kind = facts_of(path).kind;
  if (kind != FileFacts::Kind::absent && kind != FileFacts::Kind::special) entry_for(path).is_old = true;
}

void Footprint::add_new(const std::string& path, const FileFacts& facts, uint32_t checksum) {
  Entry& entry = entry_for(path);
  // Of two packages with one file, either may be the last to write it.
  const bool is_open = entry.is_new && (entry.row.is_generated() || entry.row.checksum != checksum);
  entry.row.after = is_open ? k_generated : facts;
  entry.row.checksum = checksum;
  entry.is_new = true;
}

void Footprint::add_generated(const std::string& path) { add_new(path, k_generated, 0); }

void Footprint::add_directory(const std::string& path) {
  resolved_directory(path);
  const std::string inner = entry_for(path).row.path;
  add_once(m_directories, inner);
  for (const FileRow& inside : inventory_below(m_environment, inner)) {
    Entry& entry = entry_at(inside.path);
    entry.row.after = k_generated;
    entry.is_old = entry.is_new = true;
  }
}

FileRows Footprint::rows() const {
  FileRows rows;
  for (const auto& [key, entry] : m_entries) rows.push_back(entry.row);
  std::ranges::sort(rows, {}, &FileRow::path);
  return rows;
}

Strings Footprint::overwritten_files() const {
  Strings paths;
  for (const auto& [key, entry] : m_entries) {
    const FileRow& row = entry.row;
    const bool holds_data = row.before.kind == FileFacts::Kind::file && row.before.size > 0;
    if (!entry.is_new || entry.is_old || !holds_data || is_cached_bytecode(row.path)) continue;
    // An installer that was interrupted leaves its launchers of entry points behind.
    const bool loses_nothing =
        row.is_generated()
            ? contains(DiskView().read(entry.given_path).value_or(""), "sys.exit(main())")
            : row.before.size == row.after.size && checksum_of(entry.given_path) == row.checksum;
    if (!loses_nothing) paths.push_back(entry.given_path);
  }
  return paths;
}

bool is_shared_bookkeeping(std::string_view path) {
  const bool is_condas = path.starts_with("conda-meta/") && !path.ends_with(".json");
  const bool is_index =
      !contains(path, "-packages/") &&
      (path.ends_with(".cache") || is_one_of(file_name(path), {"ld.conf", "gschemas.compiled"}));
  return is_condas || is_index || path.starts_with(".opam-switch/") ||
         is_one_of(path, {".lock", ".messages.txt"});
}

}  // namespace stackmend
