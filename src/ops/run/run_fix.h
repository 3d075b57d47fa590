#pragma once

#include "adjust/launch.h"
#include "ops/run/observed_run.h"

namespace stackmend {

struct FixAttempt {
  enum class Result { worked, got_further, taken_back, stopped };

  std::string remedy;
  Code fault{};  // of the finding that called for it
  std::string caution;
  Result result = Result::taken_back;
};

struct FixOutcome {
  ChildEnd last_end;
  ObservedRun furthest;   // the run that got furthest, which is the one to explain
  adjust::Launch launch;  // of that run
  std::vector<FixAttempt> attempts;
  std::string untried;  // a remedy that was at hand
  std::string why_ended;
  Strings next_command;  // for a fault that lies in the environment's packages
};

// Runs the command, and again with one more remedy for as long as it fails and there is one.
FixOutcome run_with_remedies(const Strings& command, const Arguments& arguments, const Machine& machine);

}  // namespace stackmend
