#pragma once

#include <functional>

#include "model/environment.h"

namespace stackmend {

// Among findings of one severity, what to read first.
enum class Rank {
  interpreter,   // Python itself does not start
  surroundings,  // it makes healthy packages fail
  fatal,         // a package cannot be imported
  behind,        // the same, once another fault is mended
  partial,       // a part of a package cannot be imported
  swallowed,
  unreached,  // no simulated import met it
  broken_bound,
  metadata,
};

// What a file asks for and does not get, exactly enough to look for it in another release.
struct Need {
  enum class Kind { module, name, library, symbol, symbol_version, numpy_1 };

  Kind kind = Kind::module;
  std::string what;
  std::string source;  // the module that lacks the name, or the path of the library that lacks the symbol
  std::string asker;   // a path; empty for an import that the user named
  size_t line = 0;
  const Package* user = nullptr;
  const Package* provider = nullptr;

  bool operator==(const Need&) const = default;
};

// A finding, with what it takes to merge it with the others that have the same root cause.
struct Cause {
  Finding finding;
  std::string key;  // equal for all symptoms of one cause
  Rank rank = Rank::fatal;
  const Package* user = nullptr;
  const Package* provider = nullptr;  // the package at fault
  Strings wanted_packages;            // if none is installed: the names that it may go by
  std::string path;                   // the file or directory at fault
  std::string symptom;                // a few words, for when it is merged into another
  bool is_damage = false;             // the provider's files are not as it recorded them
  std::string missing;                // the module or name that an import did not find
  std::string origin;                 // the file that made that import
  bool is_indirect = false;           // met by importing some other package
  Strings failing_imports;
  // Set where only an optional part, of the package that `part_of` names, lacks what was never installed.
  bool is_optional_part = false;
  std::string part;
  std::string part_of;
  std::vector<Need> needs;  // its own first, then some of its symptoms'
};

using Causes = std::vector<Cause>;

// What is known of the cause by now, as its finding carries it.
Fault fault_of(const Cause& cause);

// Whether `left` is to be read before `right`.
bool outranks(const Cause& left, const Cause& right);

// One cause for each key: the gravest, with the others as its evidence.
Causes merge_by_key(Causes causes);

// Moves the symptoms that `explains` picks out of `causes` and into `root`, which becomes as grave as they
// were.
void absorb(Cause& root, Causes& causes, const std::function<bool(const Cause&)>& explains);

std::vector<Finding> ranked_findings(Causes causes);

// Keeps the order within each severity.
void put_gravest_first(std::vector<Finding>& findings);

}  // namespace stackmend
