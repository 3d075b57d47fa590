#pragma once

#include "base/file_view.h"
#include "base/version.h"

namespace stackmend {

// The version under a key of a property list in XML.
inline std::optional<Version> version_in_plist(const FileView& files, const std::string& path,
                                               const std::string& key) {
  const std::string list = files.read_text(path).value_or("");
  return Version::parse(before(after(after(list, "<key>" + key + "</key>"), "<string>"), "<"));
}

inline std::optional<Version> macos_version(const FileView& files) {
  return version_in_plist(files, "/System/Library/CoreServices/SystemVersion.plist", "ProductVersion");
}

}  // namespace stackmend
