#include <sys/stat.h>

#include <cerrno>
#include <cstring>

#include "base/format.h"
#include "host/file_attributes.h"
#include "host/file_change.h"
#include "host/xattr_posix.h"

namespace stackmend {
namespace xattr {
namespace {

#ifdef __APPLE__
constexpr const char* k_prefix = "";

ssize_t list(const char* path, std::string& names) {
  return ::listxattr(path, names.data(), names.size(), XATTR_NOFOLLOW);
}
ssize_t get(const char* path, const char* name, std::string& value) {
  return ::getxattr(path, name, value.data(), value.size(), 0, XATTR_NOFOLLOW);
}
int change(const char* path, const char* name, const std::optional<std::string>& value) {
  return value ? ::setxattr(path, name, value->data(), value->size(), 0, XATTR_NOFOLLOW)
               : ::removexattr(path, name, XATTR_NOFOLLOW);
}
#else
constexpr const char* k_prefix = "user.";

ssize_t list(const char* path, std::string& names) { return ::llistxattr(path, names.data(), names.size()); }
ssize_t get(const char* path, const char* name, std::string& value) {
  return ::lgetxattr(path, name, value.data(), value.size());
}
int change(const char* path, const char* name, const std::optional<std::string>& value) {
  return value ? ::lsetxattr(path, name, value->data(), value->size(), 0) : ::lremovexattr(path, name);
}
#endif

// Each call tells its size when it is given no room.
template <typename Call>
std::optional<std::string> answer_of(const Call& call) {
  std::string bytes;
  const ssize_t size = call(bytes);
  if (size > 0) bytes.resize(static_cast<size_t>(size));
  return size == 0 || (size > 0 && call(bytes) == size) ? std::optional(bytes) : std::nullopt;
}

}  // namespace
}  // namespace xattr

void set_attribute(const std::string& path, const std::string& name,
                   const std::optional<std::string>& value) {
  const auto attempt = [&] {
    return xattr::change(path.c_str(), (xattr::k_prefix + name).c_str(), value) == 0 ? 0 : errno;
  };
  int error = attempt();
  if (const uint32_t mode = facts_of(path).mode;
      error == EACCES && ::chmod(path.c_str(), static_cast<mode_t>(mode | S_IWUSR)) == 0) {
    error = attempt();
    ::chmod(path.c_str(), static_cast<mode_t>(mode));
  }
  if (error != 0)
    throw FileError(compose("cannot change the attribute {} of {}: {}", name, path, std::strerror(error)));
}

void copy_attributes(const std::string& source, const std::string& path) {
  const std::string names =
      xattr::answer_of([&](std::string& room) { return xattr::list(source.c_str(), room); }).value_or("");
  for (size_t at = 0; at < names.size(); at += std::strlen(&names[at]) + 1) {
    const auto value =
        xattr::answer_of([&](std::string& room) { return xattr::get(source.c_str(), &names[at], room); });
    if (value) xattr::change(path.c_str(), &names[at], value);
  }
}

}  // namespace stackmend
