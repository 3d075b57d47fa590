#pragma once

#include <deque>

#include "knowledge/table.h"

namespace stackmend {

using Rows = std::vector<const Table*>;

// The rows of data/gpu/ and data/packages/, behind those that a user added. A file is parsed on first use.
class StackTables {
 public:
  // Throws InputError for a kind of row or a field that does not exist, or a value of the wrong form.
  void extend(std::string_view toml, std::string_view origin);

  Rows rows(std::string_view kind) const;
  Rows rows_named(std::string_view kind, std::string_view name) const;

 private:
  std::deque<Table> m_added;
};

// A row is second-hand if it says `confirmed = false`.
bool is_confirmed(const Table& row);

// Throws InputError as StackTables::extend does.
void validate_rows(const Table& file, std::string_view origin);

}  // namespace stackmend
