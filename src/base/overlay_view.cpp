#include "base/overlay_view.h"

#include "base/byte_source.h"
#include "base/path.h"

namespace stackmend {

OverlayView::Added& OverlayView::place(const std::string& path, FileKind kind) {
  const auto [found, is_new] = m_added.try_emplace(path);
  Added& added = found->second;
  if (!is_new && added.status.kind == kind) return added;
  // An address is an identity that no other overlay and no device has.
  added.status = {kind, 0, {UINT64_MAX, reinterpret_cast<uintptr_t>(&added)}};
  const std::string parent(parent_path(path));
  if (parent != path && !parent.empty())
    place(parent, FileKind::directory).children[std::string(file_name(path))] = kind;
  return added;
}

void OverlayView::add(const std::string& path, uint64_t size, Contents contents) {
  Added& added = place(normal_path(path), FileKind::file);
  added.status.size = size;
  added.contents = std::move(contents);
}

void OverlayView::add(const std::string& path, std::string contents) {
  const MappedFile held = hold_bytes(std::move(contents));
  add(path, held.bytes.size(), [held] { return held; });
}

void OverlayView::remove(const Strings& paths) {
  // In this order a directory comes before its parent.
  std::set<std::string, std::greater<>> directories;
  for (const std::string& path : paths) {
    m_hidden.insert(path);
    directories.emplace(parent_path(path));
  }
  while (m_below != nullptr && !directories.empty()) {
    const std::string directory = std::move(directories.extract(directories.begin()).value());
    m_thinned_directories.insert(directory);
    const Listing entries = m_below->list(directory).value_or(Listing());
    const bool is_emptied = std::all_of(entries.begin(), entries.end(), [&](const DirectoryEntry& entry) {
      return entry.name == "__pycache__" || m_hidden.contains(join_path(directory, entry.name));
    });
    if (is_emptied && m_hidden.insert(directory).second) directories.emplace(parent_path(directory));
  }
}

const OverlayView::Added* OverlayView::added_at(const std::string& path) const {
  const auto found = m_added.find(normal_path(path));
  return found == m_added.end() ? nullptr : &found->second;
}

std::optional<std::string> OverlayView::path_below(const std::string& path) const {
  std::string normal = normal_path(path);
  if (m_below == nullptr || m_hidden.contains(normal)) return std::nullopt;
  // An RPATH may lead out of a directory that only the overlay has.
  const bool leaves_added_directory = contains(path, "/../") &&
                                      added_at(std::string(before(path, "/../"))) != nullptr &&
                                      m_below->status(path).kind == FileKind::absent;
  if (leaves_added_directory) return normal;
  return path;
}

FileStatus OverlayView::status(const std::string& path) const {
  const Added* added = added_at(path);
  if (added != nullptr && added->status.kind == FileKind::file) return added->status;
  const std::optional<std::string> below = path_below(path);
  const FileStatus status = below ? m_below->status(*below) : FileStatus();
  return added != nullptr && status.kind != FileKind::directory ? added->status : status;
}

std::optional<Listing> OverlayView::list(const std::string& directory) const {
  const Added* added = added_at(directory);
  if (added != nullptr && added->status.kind == FileKind::file) return std::nullopt;
  const std::optional<std::string> below = path_below(directory);
  std::optional<Listing> entries = below ? m_below->list(*below) : std::nullopt;
  if (const std::string normal = normal_path(directory); entries && m_thinned_directories.contains(normal)) {
    std::erase_if(*entries, [&](const DirectoryEntry& entry) {
      return m_hidden.contains(join_path(normal, entry.name));
    });
  }
  if (added == nullptr) return entries;
  if (!entries) entries.emplace();
  std::erase_if(*entries, [&](const DirectoryEntry& entry) { return added->children.contains(entry.name); });
  for (const auto& [name, kind] : added->children) entries->push_back({name, kind});
  std::sort(entries->begin(), entries->end(),
            [](const DirectoryEntry& left, const DirectoryEntry& right) { return left.name < right.name; });
  return entries;
}

std::optional<std::string> OverlayView::read(const std::string& path) const {
  if (const Added* added = added_at(path)) {
    if (added->status.kind != FileKind::file) return std::nullopt;
    return std::string(added->contents().bytes);
  }
  const std::optional<std::string> below = path_below(path);
  return below ? m_below->read(*below) : std::nullopt;
}

std::optional<MappedFile> OverlayView::map(const std::string& path) const {
  if (const Added* added = added_at(path)) {
    if (added->status.kind != FileKind::file) return std::nullopt;
    return added->contents();
  }
  const std::optional<std::string> below = path_below(path);
  return below ? m_below->map(*below) : std::nullopt;
}

std::optional<std::string> OverlayView::link_target(const std::string& path) const {
  const Added* added = added_at(path);
  if (added != nullptr && added->status.kind == FileKind::file) return std::nullopt;
  const std::optional<std::string> below = path_below(path);
  return below ? m_below->link_target(*below) : std::nullopt;
}

std::optional<std::string> OverlayView::attribute(const std::string& path, const std::string& name) const {
  const std::optional<std::string> below = added_at(path) == nullptr ? path_below(path) : std::nullopt;
  return below ? m_below->attribute(*below, name) : std::nullopt;
}

std::vector<FileStatus> OverlayView::statuses(const std::string& directory,
                                              const std::vector<std::string_view>& names) const {
  const bool is_untouched = m_below != nullptr && added_at(directory) == nullptr &&
                            !m_thinned_directories.contains(normal_path(directory));
  return is_untouched ? m_below->statuses(directory, names) : FileView::statuses(directory, names);
}

}  // namespace stackmend
