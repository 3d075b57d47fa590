#pragma once

#include "base/file_view.h"

namespace stackmend {

inline constexpr const char* k_quarantine_attribute = "com.apple.quarantine";

// What macOS puts on a file that came from the internet: "0081;65f1c2aa;Chrome;UUID".
struct QuarantineMark {
  std::string value;
  std::string apple_double;  // the file that holds it; empty for an extended attribute

  // The user has opened the file and said yes.
  bool is_approved() const;
  // The program that downloaded it; may be empty.
  std::string agent() const;
};

// In the extended attribute, in `._NAME` beside the file, or under the `__MACOSX` directory of an unpacked
// zip.
std::optional<QuarantineMark> find_quarantine_mark(const FileView& files, const std::string& path);

}  // namespace stackmend
