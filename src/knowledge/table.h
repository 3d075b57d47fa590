#pragma once

#include <map>

#include "base/text.h"

namespace stackmend {

// A TOML table as plain text values, so that only one file has to compile the TOML library.
// A key that is absent reads as empty.
struct Table {
  std::map<std::string, Strings, std::less<>> values;
  std::map<std::string, std::vector<Table>, std::less<>> tables;
  // Where the table starts, and each of its values. Only parse_table_with_lines fills them in.
  size_t line = 0;
  std::map<std::string, std::vector<size_t>, std::less<>> lines;

  bool has(std::string_view key) const { return values.contains(key) || tables.contains(key); }
  const std::string& text(std::string_view key) const;
  const Strings& list(std::string_view key) const;
  bool flag(std::string_view key) const { return text(key) == "true"; }
  // The rows of `[[key]]`, or the one of `[key]`.
  const std::vector<Table>& rows(std::string_view key) const;
  // The table `[key]`.
  const Table& section(std::string_view key) const;
  size_t line_of(std::string_view key, size_t position = 0) const;
};

// Throws InputError with `origin`, the line and the cause.
Table parse_table(std::string_view toml, std::string_view origin);
// The same for a file whose lines are cited to the user.
Table parse_table_with_lines(std::string_view toml, std::string_view origin);

// A file of data/, parsed on first use.
const Table& embedded_table(const std::string& name);

}  // namespace stackmend
