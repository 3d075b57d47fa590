#include "host/disk_view.h"

namespace stackmend {

std::optional<Listing> DiskView::list(const std::string& directory) const {
  return entries_of(directory, "");
}

Listing DiskView::list_matching(const std::string& directory, std::string_view pattern) const {
  return entries_of(directory, pattern).value_or(Listing());
}

std::optional<std::string> DiskView::read(const std::string& path) const {
  std::string buffer;
  const std::optional<std::string_view> bytes = read_into(path, buffer);
  if (!bytes) return std::nullopt;
  buffer.resize(bytes->size());
  return buffer;
}

}  // namespace stackmend
