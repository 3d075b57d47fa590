#include "base/file_view.h"

#include "base/byte_source.h"
#include "base/encoding.h"
#include "base/path.h"

namespace stackmend {

std::vector<FileStatus> FileView::statuses(const std::string& directory,
                                           const std::vector<std::string_view>& names) const {
  std::vector<FileStatus> result;
  result.reserve(names.size());
  for (const std::string_view name : names) result.push_back(status(join_path(directory, name)));
  return result;
}

Listing FileView::list_matching(const std::string& directory, std::string_view pattern) const {
  Listing listing = list(directory).value_or(Listing());
  std::erase_if(listing, [&](const DirectoryEntry& entry) { return !is_named_by(pattern, entry.name); });
  return listing;
}

std::optional<MappedFile> FileView::map_start(const std::string& path, uint64_t /*length*/) const {
  return map(path);
}

std::shared_ptr<const ByteSource> FileView::open_in_parts(const std::string& path) const {
  std::optional<MappedFile> file = map(path);
  return file ? std::make_shared<MappedSource>(std::move(*file)) : nullptr;
}

std::optional<std::string_view> FileView::read_into(const std::string& path, std::string& buffer) const {
  std::optional<std::string> bytes = read(path);
  if (!bytes) return std::nullopt;
  return buffer = std::move(*bytes);
}

std::optional<std::string> FileView::attribute(const std::string&, const std::string&) const {
  return std::nullopt;
}

std::optional<std::string> FileView::read_text(const std::string& path) const {
  std::optional<std::string> bytes = read(path);
  if (!bytes) return std::nullopt;
  return decode_text(std::move(*bytes));
}

std::string FileView::real_path(const std::string& path) const {
  return resolve_links(path, [this](const std::string& part) { return link_target(part); }).value_or(path);
}

Strings FileView::glob(std::string_view pattern) const {
  Strings found = {"/"};
  const std::vector<std::string_view> parts = split(pattern, '/');
  for (const std::string_view& part : parts) {
    Strings next;
    for (const std::string& directory : found) {
      if (part.find_first_of("*?[") == std::string_view::npos) {
        next.push_back(join_path(directory, part));
        continue;
      }
      for (const DirectoryEntry& entry : list_matching(directory, part)) {
        if (entry.kind != FileKind::file || &part == &parts.back())
          next.push_back(join_path(directory, entry.name));
      }
    }
    found = std::move(next);
  }
  std::erase_if(found, [this](const std::string& path) { return status(path).kind == FileKind::absent; });
  return found;
}

bool is_named_by(std::string_view pattern, std::string_view name) {
  // Patterns start with real paths, and a directory may well be called `[old]`.
  return name == pattern || matches_glob(pattern, name);
}

const DirectoryEntry* find_entry(const Listing& listing, std::string_view name) {
  const auto entry =
      std::lower_bound(listing.begin(), listing.end(), name,
                       [](const DirectoryEntry& left, auto right) { return left.name < right; });
  return entry != listing.end() && entry->name == name ? &*entry : nullptr;
}

std::optional<std::string> resolve_links(
    std::string_view path, const std::function<std::optional<std::string>(const std::string&)>& link_target) {
  constexpr int k_most_links = 40;  // Linux's own limit
  std::string resolved = "/";
  std::string pending(path);
  for (int links = 0; !pending.empty();) {
    const std::string part(before(pending, "/"));
    pending.erase(0, part.size() + 1);
    if (part.empty() || part == ".") continue;
    if (part == "..") {
      resolved.resize(parent_path(resolved).size());
    } else if (const std::optional<std::string> target = link_target(join_path(resolved, part))) {
      if (++links > k_most_links) return std::nullopt;
      if (target->starts_with('/')) resolved = "/";
      pending.insert(0, *target + "/");
    } else {
      resolved = join_path(resolved, part);
    }
  }
  return resolved;
}

}  // namespace stackmend
