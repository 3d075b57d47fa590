#pragma once

#include <map>

#include "base/text.h"

namespace stackmend {

// A TOML table as plain text values, so that only one file has to compile the TOML library.
// A key that is absent reads as empty.
struct Table {
  std::map<std::string, Strings, std::less<>> values;
  std::map<std::string, std::vector<Table>, std::less<>> tables;

  bool has(std::string_view key) const { return values.contains(key) || tables.contains(key); }
  const std::string& text(std::string_view key) const;
  const Strings& list(std::string_view key) const;
  bool flag(std::string_view key) const { return text(key) == "true"; }
  // The rows of `[[key]]`, or the one of `[key]`.
  const std::vector<Table>& rows(std::string_view key) const;
};

// Throws InputError with `origin`, the line and the cause.
Table parse_table(std::string_view toml, std::string_view origin);

// A file of data/, parsed on first use.
const Table& embedded_table(const std::string& name);

}  // namespace stackmend
