#pragma once

#include "base/os.h"
#include "model/action.h"
#include "model/code.h"
#include "model/fault.h"

namespace stackmend {

enum class Severity { error, warning, note };
enum class Confidence { proven, likely, possible };

std::string_view name_of(Severity severity);
std::string_view name_of(Confidence confidence);

struct Evidence {
  std::string text;
  std::string path;
  size_t line = 0;
  std::string excerpt;    // the line itself
  std::string highlight;  // the part of the excerpt that `text` is about
  // What others may see of the excerpt. Without it, the excerpt is masked as a line of Python.
  std::optional<std::string> masked_excerpt;

  bool operator==(const Evidence&) const = default;
};

struct Remedy {
  std::string summary;
  // Safe to apply without a decision by the user.
  bool automatic = false;
  std::vector<Action> actions;
  // Another release may do, and only reading the releases can tell which.
  bool needs_search = false;

  bool operator==(const Remedy&) const = default;
};

struct Finding {
  Code code{};
  Severity severity = Severity::error;
  Confidence confidence = Confidence::proven;
  std::string subject;
  std::string summary;
  std::string effect;         // what the user sees go wrong
  bool is_swallowed = false;  // the import succeeds all the same
  std::vector<Evidence> evidence;
  std::vector<Remedy> remedies;  // the best first
  Strings optional_parts;        // the modules that it costs, where a package works without them
  Fault fault;
};

// The one test of whether two findings are about the same thing: from two checks, before and after a change,
// or from a log and from the files.
bool is_same_fault(const Finding& left, const Finding& right);
bool has_same_fault(const std::vector<Finding>& findings, const Finding& finding);

// Something that could not be decided. It is neither an error nor a pass.
struct Unknown {
  std::string what;
  std::string why;
  bool is_decisive = false;  // the very thing that was asked for hangs on it

  bool operator==(const Unknown&) const = default;
};

inline constexpr int k_undecided_status = 3;

struct Report {
  std::string command;
  Strings targets;  // described for the user
  std::vector<Finding> findings;
  std::vector<Unknown> unknown;
  // The terminal view shows paths from this directory on.
  std::string base_directory;
  Strings examined;
  // Usual suspects that were found to be in order, which is worth knowing beside an error too.
  Strings fits;
  std::string verdict;  // said in place of "no error found" where that would mislead
  Os os = Os::linux;    // where the remedies are to be run

  size_t count(Severity severity) const;
  // No error was found, and that is no yes.
  bool is_undecided() const;
  int exit_status() const;
};

}  // namespace stackmend
