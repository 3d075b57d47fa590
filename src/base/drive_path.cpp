#include "base/drive_path.h"

namespace stackmend {
namespace {

constexpr std::string_view k_network_drive = "/UNC:";

bool g_paths_have_drives = false;

}  // namespace

void set_paths_have_drives(bool have) { g_paths_have_drives = have; }

bool paths_have_drives() { return g_paths_have_drives; }

bool starts_with_drive(std::string_view path) {
  return path.size() >= 2 && is_letter(path[0]) && path[1] == ':' &&
         (path.size() == 2 || path[2] == '\\' || path[2] == '/');
}

std::string_view drive_part(std::string_view path) {
  if (path.starts_with(k_network_drive)) return k_network_drive;
  return path.starts_with('/') && starts_with_drive(path.substr(1)) ? path.substr(0, 3) : std::string_view();
}

std::string to_drive_path(std::string_view native) {
  const bool is_network = native.starts_with(R"(\\)") || native.starts_with("//");
  std::string path = replace_all(native, "\\", "/");
  if (path.starts_with("//?/") || path.starts_with("/?\?/")) {
    path.erase(0, 4);
    if (path.starts_with("UNC/")) return std::string(k_network_drive) + path.substr(3);
  } else if (is_network) {
    return std::string(k_network_drive) + path.substr(1);
  }
  if (!starts_with_drive(path)) return path;
  path[0] = static_cast<char>(path[0] & ~0x20);
  return "/" + path;
}

std::string to_native_path(std::string_view path) {
  const bool is_bare_drive = path.size() == 3 && !drive_part(path).empty();
  return replace_all(with_plain_drives(std::string(path) + (is_bare_drive ? "/" : "")), "/", "\\");
}

std::string with_plain_drives(std::string_view text) {
  std::string plain;
  plain.reserve(text.size());
  for (size_t at = 0; at < text.size(); ++at) {
    const std::string_view drive = at > 0 && text[at - 1] == '/' ? "" : drive_part(text.substr(at));
    if (drive.empty() || !text.substr(at + drive.size()).starts_with('/')) {
      plain += text[at];
    } else if (drive == k_network_drive) {
      plain += '/';
      at += drive.size() - 1;
    }
  }
  return plain;
}

Strings split_directory_list(std::string_view value) {
  Strings directories;
  for (const std::string_view entry : split(value, g_paths_have_drives ? ';' : ':'))
    directories.push_back(g_paths_have_drives ? to_drive_path(replace_all(entry, "\"", ""))
                                              : std::string(entry));
  return directories;
}

std::string join_directory_list(const Strings& directories) {
  return join(directories, g_paths_have_drives ? ";" : ":");
}

}  // namespace stackmend
