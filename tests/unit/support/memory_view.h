#pragma once

#include <map>

#include "base/file_view.h"

namespace stackmend {

// A machine's files in memory. Directories exist where a file lies in them.
class MemoryView : public FileView {
 public:
  void add(const std::string& path, std::string contents);
  void add_directory(const std::string& path);
  void add_link(const std::string& path, std::string target);
  void remove(const std::string& path) { m_nodes.erase(path); }

  FileStatus status(const std::string& path) const override;
  std::optional<Listing> list(const std::string& directory) const override;
  std::optional<std::string> read(const std::string& path) const override;
  std::optional<MappedFile> map(const std::string& path) const override;
  std::optional<std::string> link_target(const std::string& path) const override;

 private:
  struct Node {
    FileKind kind = FileKind::directory;
    std::string contents;
  };

  void put(const std::string& path, Node node);
  const Node* find(const std::string& path) const;

  std::map<std::string, Node> m_nodes = {{"/", {}}};
};

}  // namespace stackmend
