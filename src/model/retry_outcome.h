#pragma once

#include <map>

#include "model/finding.h"

namespace stackmend {

struct Retry {
  enum class Result { worked, got_further, reverted, stopped };

  std::string remedy;
  Code fault{};  // of the finding that called for it
  std::string caution;
  Result result = Result::reverted;
  std::string ending;  // how the command failed with it
  bool changes_packages = false;

  bool is_kept() const { return result == Result::worked || result == Result::got_further; }
};

// The run that got furthest, as the user can repeat it.
struct StandaloneCommand {
  struct VariableChange {
    std::string before;
    std::optional<std::string> after;  // nothing if it is unset
  };

  std::vector<Strings> commands;  // the user's is the last
  std::string directory;
  bool changes_directory = false;
  std::map<std::string, VariableChange> variables;
  Strings support_files;
};

// What `run --fix` tried.
struct RetryOutcome {
  bool has_worked = false;
  std::vector<Retry> retries;
  std::optional<std::string> untried;  // a remedy that was at hand
  std::optional<std::string> why_ended;
  Strings next_command;  // for a fault that lies in the environment's packages
  StandaloneCommand standalone;
};

}  // namespace stackmend
