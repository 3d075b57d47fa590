#pragma once

#include <map>

#include "base/text.h"

namespace stackmend {

struct Option {
  std::string names;       // "--root", or "-o,--output"; the last one is its key in Arguments
  std::string value_name;  // empty for a flag
  std::string help;
};

struct Arguments {
  Strings operands;
  std::map<std::string, Strings, std::less<>> options;

  bool has(std::string_view option) const { return options.contains(option); }
  Strings values(std::string_view option) const {
    return has(option) ? options.find(option)->second : Strings();
  }
  // The last one given.
  std::string value(std::string_view option) const {
    const Strings all = values(option);
    return all.empty() ? "" : all.back();
  }
};

// Every command takes --json and --verbose besides its own options.
struct Command {
  std::string name;
  std::string summary;
  std::string operand_name;
  std::string operand_help;
  std::vector<Option> options;
  std::string examples;
  // Returns the exit status, or throws InputError.
  int (*run)(const Arguments&);
};

Command check_command();
Command codes_command();
Command explain_command();
Command run_command();
Command plan_command();
Command fix_command();
Command undo_command();
Command verify_command();
Command snapshot_command();
Command diff_command();

}  // namespace stackmend
