#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

#include "base/text.h"

namespace stackmend {

enum class FileKind {
  absent,
  unreadable,   // a directory on the way may not be entered
  broken_link,  // dangling, or a loop
  file,
  directory,
  special,  // a pipe, socket or device: never opened
};

struct FileStatus {
  FileKind kind = FileKind::absent;
  uint64_t size = 0;
  // Equal for two paths to one file.
  std::pair<uint64_t, uint64_t> identity;
};

struct DirectoryEntry {
  std::string name;
  FileKind kind = FileKind::absent;  // of what a link points to
  bool is_link = false;
};

// Sorted by name.
using Listing = std::vector<DirectoryEntry>;

// A file's bytes, of which only the pages that are touched get read.
struct MappedFile {
  std::string_view bytes;
  std::shared_ptr<const void> owner;
};

// Why this process may not read and write a device.
struct DeniedAccess {
  std::string group;  // by name, or else by number; empty if its members may not either
};

class ByteSource;

// The files of the examined machine, read-only and safe to share among threads. Paths are absolute.
class FileView {
 public:
  virtual ~FileView() = default;

  // These follow links, and answer nothing for what is absent, unreadable or of another kind.
  virtual FileStatus status(const std::string& path) const = 0;
  virtual std::optional<Listing> list(const std::string& directory) const = 0;
  virtual std::optional<std::string> read(const std::string& path) const = 0;
  virtual std::optional<MappedFile> map(const std::string& path) const = 0;
  virtual std::optional<std::string> link_target(const std::string& path) const = 0;

  // The status of many files of one directory, for views that answer this faster than one by one.
  virtual std::vector<FileStatus> statuses(const std::string& directory,
                                           const std::vector<std::string_view>& names) const;

  // The entries of list() that match a pattern, for views that pay for each link that they follow.
  virtual Listing list_matching(const std::string& directory, std::string_view pattern) const;

  // As read(), into a buffer that serves many files in turn. The answer lies in the buffer.
  virtual std::optional<std::string_view> read_into(const std::string& path, std::string& buffer) const;

  // As map(), but where address space is limited, what lies beyond `length` may be left out.
  virtual std::optional<MappedFile> map_start(const std::string& path, uint64_t length) const;

  // For a few bytes here and there, where a mapping would bring in all the pages around them. May be null.
  virtual std::shared_ptr<const ByteSource> open_in_parts(const std::string& path) const;

  // An extended attribute, by the name that macOS gives it. A view that keeps none answers nothing.
  virtual std::optional<std::string> attribute(const std::string& path, const std::string& name) const;

  // Nothing where it may, where the file is absent, and in a view that cannot tell.
  virtual std::optional<DeniedAccess> denied_access(const std::string&) const { return std::nullopt; }

  bool is_file(const std::string& path) const { return status(path).kind == FileKind::file; }
  bool is_directory(const std::string& path) const { return status(path).kind == FileKind::directory; }
  // Decoded as by decode_text.
  std::optional<std::string> read_text(const std::string& path) const;
  // With every link resolved. A loop leaves the path as it is.
  std::string real_path(const std::string& path) const;
  // The existing paths that match a pattern with wildcards in any of its parts.
  Strings glob(std::string_view pattern) const;
};

// Whether list_matching takes this entry.
bool is_named_by(std::string_view pattern, std::string_view name);

const DirectoryEntry* find_entry(const Listing& listing, std::string_view name);

// Resolves an absolute path part by part, as the kernel would. Nothing for a loop.
std::optional<std::string> resolve_links(
    std::string_view path, const std::function<std::optional<std::string>(const std::string&)>& link_target);

}  // namespace stackmend
