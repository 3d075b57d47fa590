#pragma once

#include "host/file_change.h"

// The journal's lists of files. A row is one line of fields with tabs between them:
//
//   path  slot  BEFORE  AFTER  checksum
//   BEFORE, AFTER: kind (- f d l s)  mode  owner  group  size  time  inode  link target
//
// In a path or target, `%`, control characters and bytes beyond ASCII are written as %XX. The last line is
// `end`, so that a list that is cut short is not taken for a whole one.
namespace stackmend {

// What a footprint expects of a file whose contents are not known beforehand.
inline const FileFacts k_generated{.kind = FileFacts::Kind::special};

struct FileRow {
  std::string path;  // from the environment's directory on
  size_t slot = 0;   // the name of its saved copy; 0 if there is none
  FileFacts before;
  FileFacts after;
  uint32_t checksum = 0;  // CRC-32 of the file as the repair left it

  bool is_generated() const { return after.kind == k_generated.kind; }
};

using FileRows = std::vector<FileRow>;

// A relative path without `.` or `..`.
bool stays_inside(std::string_view path);
std::string with_escapes(std::string_view text);
std::string format_file_rows(const FileRows& rows);
// Nothing if the text is damaged, or names a path outside the environment.
std::optional<FileRows> parse_file_rows(std::string_view text);

}  // namespace stackmend
