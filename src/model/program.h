#pragma once

#include <map>

#include "base/notebook.h"
#include "model/finding.h"

namespace stackmend {

// One way to start a project.
struct EntryPoint {
  enum class Kind { script, module, notebook };

  Kind kind = Kind::script;
  std::string path;
  std::string module;    // its dotted name, where it is imported or run by `python -m`
  std::string function;  // of a console script
  // The project is there to run it. What only the others reach is at most a warning.
  bool is_main = false;
};

// One line of the project's requirements, or one entry of its lock file.
struct DeclaredPackage {
  enum class Role {
    required,
    optional,  // in an extra, a group or a second file
    limit,     // a constraint, or a lock file's entry
  };

  Role role = Role::required;
  std::string name;  // as written
  std::string key;
  std::string specifier;
  std::string marker;
  bool is_direct = false;  // it comes from a URL or a directory
  bool is_condas = false;
  bool is_locked = false;  // a lock file also lists what only an extra or another platform needs
  std::string file;
  size_t line = 0;
};

// A user's own code, and what it declares. Nothing here depends on an environment.
struct Program {
  std::string path;  // as it was named: a directory, a script, a notebook or a file of requirements
  std::string root;  // the project's directory
  Strings sources;   // its Python files and notebooks; of a single script, those of its project
  std::vector<EntryPoint> entry_points;       // the main ones first; none for a file of requirements
  std::map<std::string, Notebook> notebooks;  // by path
  std::vector<DeclaredPackage> declared;
  std::optional<DeclaredPackage> python;  // `requires-python`, .python-version and the like
  std::string name;                       // the normalised name under which it is published, if any
  std::vector<Unknown> unknown;
  // No environment was found. The packages of the target are then only assumed, and have no files.
  bool is_uninstalled = false;
};

}  // namespace stackmend
