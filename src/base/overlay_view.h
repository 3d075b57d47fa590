#pragma once

#include <map>
#include <set>

#include "base/file_view.h"

namespace stackmend {

// Another view with files added, replaced and removed: a machine as it would be after a change.
// It is changed first, and only then shared.
class OverlayView : public FileView {
 public:
  using Contents = std::function<MappedFile()>;

  // With null, nothing is there but what gets added. The view below must outlive this one.
  explicit OverlayView(const FileView* below = nullptr) : m_below(below) {}

  // The contents are asked for on each read, and what that throws passes through.
  void add(const std::string& path, uint64_t size, Contents contents);
  void add(const std::string& path, std::string contents);
  // Hides files of the view below, and the directories that this leaves with no more than cached bytecode.
  void remove(const Strings& paths);

  FileStatus status(const std::string& path) const override;
  std::optional<Listing> list(const std::string& directory) const override;
  std::optional<std::string> read(const std::string& path) const override;
  std::optional<MappedFile> map(const std::string& path) const override;
  std::optional<std::string> link_target(const std::string& path) const override;
  std::vector<FileStatus> statuses(const std::string& directory,
                                   const std::vector<std::string_view>& names) const override;
  std::optional<std::string> attribute(const std::string& path, const std::string& name) const override;

 private:
  struct Added {
    FileStatus status;
    Contents contents;
    std::map<std::string, FileKind> children;
  };

  Added& place(const std::string& path, FileKind kind);
  const Added* added_at(const std::string& path) const;
  // The path to ask the view below for. Nothing if that is hidden.
  std::optional<std::string> path_below(const std::string& path) const;

  const FileView* m_below;
  std::map<std::string, Added> m_added;
  std::set<std::string> m_hidden;
  std::set<std::string> m_thinned_directories;
};

}  // namespace stackmend
