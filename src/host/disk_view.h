#pragma once

#include "base/file_view.h"
#include "base/memo.h"

namespace stackmend {

struct HostPlace;

// This machine's disk, or the tree of another machine under `root`, where absolute links stay inside.
class DiskView : public FileView {
 public:
  explicit DiskView(std::string root = "") : m_root(std::move(root)) {}

  bool has_root() const { return !m_root.empty(); }

  FileStatus status(const std::string& path) const override;
  std::optional<Listing> list(const std::string& directory) const override;
  Listing list_matching(const std::string& directory, std::string_view pattern) const override;
  std::optional<std::string> read(const std::string& path) const override;
  std::optional<std::string_view> read_into(const std::string& path, std::string& buffer) const override;
  std::optional<MappedFile> map(const std::string& path) const override;
  std::optional<MappedFile> map_start(const std::string& path, uint64_t length) const override;
  std::shared_ptr<const ByteSource> open_in_parts(const std::string& path) const override;
  std::optional<std::string> link_target(const std::string& path) const override;
  std::vector<FileStatus> statuses(const std::string& directory,
                                   const std::vector<std::string_view>& names) const override;
  std::optional<std::string> attribute(const std::string& path, const std::string& name) const override;
  std::optional<DeniedAccess> denied_access(const std::string& path) const override;

 private:
  HostPlace place_of(const std::string& path) const;
  // An empty pattern takes every entry.
  std::optional<Listing> entries_of(const std::string& directory, std::string_view pattern) const;
  std::string host_path(const std::string& path) const;
  // Leaves a link in the last part unresolved.
  std::string host_path_of_link(const std::string& path) const;

  std::string m_root;
  Memo<std::optional<std::string>> m_links;
};

}  // namespace stackmend
