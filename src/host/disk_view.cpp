#include "host/disk_view.h"

namespace stackmend {

std::optional<std::string> DiskView::read(const std::string& path) const {
  std::string buffer;
  const std::optional<std::string_view> bytes = read_into(path, buffer);
  if (!bytes) return std::nullopt;
  buffer.resize(bytes->size());
  return buffer;
}

}  // namespace stackmend
