#pragma once

#include <variant>

#include "base/text.h"

namespace stackmend {

// The tool that owns a package, aimed at one environment.
struct Installer {
  enum class Kind { pip, uv, conda, opam, system };

  Kind kind = Kind::pip;
  std::string program;  // "conda", "mamba" or "micromamba"
  std::string target;   // the interpreter for pip and uv, the prefix for conda and opam

  bool operator==(const Installer&) const = default;
};

struct InstallPackages {
  Installer installer;
  Strings requirements;
  // Put these very packages back, and leave their dependencies alone.
  bool reinstall = false;
  Strings options;

  bool operator==(const InstallPackages&) const = default;
};

struct RemovePackages {
  Installer installer;
  Strings names;

  bool operator==(const RemovePackages&) const = default;
};

struct SetVariable {
  std::string name;
  std::optional<std::string> value;  // nothing unsets it

  bool operator==(const SetVariable&) const = default;
};

// A step that only the user may take.
struct ManualCommand {
  Strings arguments;

  bool operator==(const ManualCommand&) const = default;
};

// Takes macOS's quarantine mark off files. That is a decision of trust, and never automatic.
struct LiftQuarantine {
  struct File {
    std::string path;          // with links resolved
    std::string apple_double;  // the file that holds the mark; empty for an extended attribute

    bool operator==(const File&) const = default;
  };

  std::vector<File> files;

  bool operator==(const LiftQuarantine&) const = default;
};

using Action = std::variant<InstallPackages, RemovePackages, SetVariable, ManualCommand, LiftQuarantine>;

Strings command_for(const Action& action);

}  // namespace stackmend
