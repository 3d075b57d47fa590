#pragma once

#include <map>

#include "base/version.h"
#include "model/finding.h"

namespace stackmend {

struct RecordedFile {
  std::string path;  // absolute
  std::optional<uint64_t> size;
  std::string digest;
};

// One installed package: a dist-info or egg-info directory, or a record in conda-meta.
struct Package {
  enum class Kind { python, conda };

  Kind kind = Kind::python;
  std::string name;
  std::string key;  // the name as requirements are compared with it
  std::string version;
  std::string build;      // conda's build string
  std::string record;     // where the metadata lies
  std::string directory;  // the entry of sys.path, or the conda prefix, that holds it
  std::string installer;  // "pip", "uv", "conda", ...; may be empty
  Strings requirements;   // PEP 508 lines, or conda's match specs
  Strings constraints;    // conda's bounds on packages that need not be there
  std::string requires_python;
  Strings top_level;             // the import names that it provides
  std::string editable_project;  // the source directory of an editable install
  std::vector<RecordedFile> files;
  // C and C++ headers under `directory`, one to a line, that `files` leaves out. They can be half of all
  // files, and matter only to an uninstall.
  std::string headers;
  // The same installation as the other kind of record knows it: an index into the environment's packages.
  std::optional<size_t> twin;
  // An earlier entry of sys.path has a package of this name, or pip has replaced this conda package.
  bool superseded = false;

  // Of `files` and `headers`.
  Strings recorded_paths() const;
  // Distributions rearrange a package and leave its record as it was.
  bool keeps_its_record() const { return !superseded && installer != "system"; }
  std::string label() const { return version.empty() ? name : name + " " + version; }
};

struct PathEntry {
  enum class Origin { working_directory, pythonpath, standard_library, user_site, site, pth_file };

  std::string directory;
  Origin origin = Origin::site;
};

struct Interpreter {
  std::string path;  // as the user runs it
  std::string prefix;
  std::string base_prefix;  // where the standard library is; differs in a venv
  std::string standard_library;
  Version version;
  std::string architecture;
  std::string abi_flags;  // "m", "t", "d"
  Strings extension_suffixes;
  // Empty where the installation does not list them.
  Strings builtin_modules;
  Os os = Os::linux;
  // The executable that `path` starts, where that is only a launcher.
  std::string launched_program;
  // Its files are not in view. The whole standard library then counts as built in.
  bool is_assumed = false;

  std::string program() const { return is_assumed ? "" : launched_program.empty() ? path : launched_program; }

  bool is_python2() const { return version.part(0) == 2; }
  // sys.platform, os.name and platform.system()
  std::string sys_platform() const {
    return os == Os::windows ? "win32" : os == Os::macos ? "darwin" : is_python2() ? "linux2" : "linux";
  }
  std::string os_name() const { return os == Os::windows ? "nt" : "posix"; }
  std::string system_name() const { return os == Os::macos ? "Darwin" : std::string(label_of(os)); }
  // Equal for two paths that start the same environment.
  std::string identity() const { return prefix + " " + short_version(); }
  // "3.11"
  std::string short_version() const {
    return std::to_string(version.part(0)) + "." + std::to_string(version.part(1));
  }
};

struct PythonEnvironment {
  enum class Kind { venv, conda, installation };

  Kind kind = Kind::installation;
  Interpreter interpreter;
  bool includes_base_packages = true;
  bool made_by_uv = false;
  bool externally_managed = false;
  std::string conda_program;

  // The standard library's and the site directories in order, where they do not follow from the prefix as on
  // Unix.
  std::vector<PathEntry> layout;
  bool is_isolated = false;  // it ignores PYTHONPATH and the working directory

  std::vector<PathEntry> search_path;
  // Module name to path, from the finders of editable installs.
  std::map<std::string, std::string> mapped_modules;
  // Modules that code in .pth files imports. Their hooks may provide anything that they name.
  Strings startup_modules;
  // Entries of .pth files that do not exist: the directory, then the file that names it.
  std::vector<std::pair<std::string, std::string>> dead_path_entries;
  std::vector<Package> packages;
  std::vector<Unknown> unknown;
};

// Another interpreter that the user may take for the examined one.
struct NeighbourPython {
  enum class Role { python_command, pip_command, jupyter_kernel };

  Role role = Role::python_command;
  std::string name;    // the command, or the kernel
  std::string source;  // the script or kernel.json
  std::string interpreter;
  std::string identity;  // as Interpreter::identity; empty if the interpreter is gone
  Strings site_directories;
};

// What `check` is asked about.
struct Target {
  enum class Kind { python, binary, library_directory, opam_switch };

  Kind kind = Kind::python;
  std::string path;
  std::string chosen_by;  // how a default target was found; empty for a named one
  // For a binary: the environment that it belongs to, if any.
  std::optional<PythonEnvironment> python;
  std::vector<NeighbourPython> neighbours;
  Os os = Os::linux;  // the system that its files are for
};

}  // namespace stackmend
