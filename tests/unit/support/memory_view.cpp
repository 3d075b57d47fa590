#include "support/memory_view.h"

#include "base/path.h"

namespace stackmend {

void MemoryView::put(const std::string& path, Node node) {
  for (std::string_view directory = parent_path(path); directory.size() > 1;
       directory = parent_path(directory)) {
    m_nodes.try_emplace(std::string(directory));
  }
  m_nodes[path] = std::move(node);
}

void MemoryView::add(const std::string& path, std::string contents) {
  put(path, {FileKind::file, std::move(contents)});
}

void MemoryView::add_directory(const std::string& path) { put(path, {}); }

void MemoryView::add_link(const std::string& path, std::string target) {
  put(path, {FileKind::broken_link, std::move(target)});
}

const MemoryView::Node* MemoryView::find(const std::string& path) const {
  const auto found = m_nodes.find(real_path(path));
  return found == m_nodes.end() ? nullptr : &found->second;
}

FileStatus MemoryView::status(const std::string& path) const {
  const Node* node = find(path);
  if (node == nullptr) return {link_target(path) ? FileKind::broken_link : FileKind::absent};
  return {node->kind, node->contents.size(), {0, reinterpret_cast<uintptr_t>(node)}};
}

std::optional<Listing> MemoryView::list(const std::string& directory) const {
  if (!is_directory(directory)) return std::nullopt;
  const std::string real = real_path(directory);
  Listing listing;
  for (const auto& [path, node] : m_nodes) {
    if (path == "/" || parent_path(path) != real) continue;
    listing.push_back({std::string(file_name(path)), status(path).kind, node.kind == FileKind::broken_link});
  }
  return listing;
}

std::optional<std::string> MemoryView::read(const std::string& path) const {
  if (!is_file(path)) return std::nullopt;
  return find(path)->contents;
}

std::optional<MappedFile> MemoryView::map(const std::string& path) const {
  if (!is_file(path)) return std::nullopt;
  return MappedFile{find(path)->contents};
}

std::optional<std::string> MemoryView::link_target(const std::string& path) const {
  const auto found = m_nodes.find(path);
  if (found == m_nodes.end() || found->second.kind != FileKind::broken_link) return std::nullopt;
  return found->second.contents;
}

}  // namespace stackmend
