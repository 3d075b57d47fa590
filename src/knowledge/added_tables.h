#pragma once

#include "knowledge/log_rules.h"

namespace stackmend {

// A file for --tables, checked whole.
struct AddedTables {
  // Throws InputError with `origin`, the row and the cause.
  AddedTables(std::string_view toml, std::string_view origin);

  Table file;  // without its log rules
  std::deque<LogRule> log_rules;
  bool is_outdated = false;  // it is dated before the built-in tables
};

}  // namespace stackmend
