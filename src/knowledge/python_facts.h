#pragma once

#include "base/os.h"
#include "knowledge/fields.h"

// data/python.toml and data/standard_modules.toml, which explain the fields.
namespace stackmend {

struct SystemModules : Fields {
  Strings systems = list("systems");
  Strings modules = required_list("modules");
};

struct ImportShim : Fields {
  std::string hook = required("hook");
  std::string module = required("module");
};

struct RemovedModules : Fields {
  std::string version = required("version", Form::version);
  Strings modules = required_list("modules");
  std::string provided_by = text("provided_by");
};

struct LibraryFinder : Fields {
  std::string module = required("module");
  Strings variables = required_list("variables");
  Strings folders = required_list("folders");
};

struct PythonFacts : Fields {
  Strings not_library = list("not_library");
  Strings fuller_variants = list("fuller_variants");
  Strings development_files = list("development_files");
  Strings well_known = list("well_known");
  Strings startup_modules = list("startup_modules");
  Strings core_modules = list("core_modules");
  Strings c_modules = list("c_modules");
  Strings load_calls = list("load_calls");
  Strings possible_load_calls = list("possible_load_calls");
  Strings windows_load_calls = list("windows_load_calls");
  std::vector<SystemModules> system_modules = rows<SystemModules>("system_modules");
  std::vector<ImportShim> shims = rows<ImportShim>("shim");
  std::vector<RemovedModules> removed = rows<RemovedModules>("removed");
  std::vector<LibraryFinder> library_finders = rows<LibraryFinder>("library_finder");
  ListsByName needs_library = lists_by_name("needs_library");
  ListsByName packages = lists_by_name("packages");
  ListsByName second_modules = lists_by_name("second_modules");
};

struct StandardModules : Fields {
  Strings modules = list("modules");
  Strings python2 = list("python2");
};

const PythonFacts& python_facts();
const StandardModules& standard_modules();

// A name such as `tests` or `docs`, which is shipped but not meant to be imported.
bool is_outside_library(std::string_view name);

// The row that says when the module left the standard library; null if it never did.
const RemovedModules* removed_standard_module(std::string_view name);

// The library without whose headers a Python is built without this module; empty for any other.
std::string library_needed_by(std::string_view standard_module);

// The normalised names of the packages that may provide a module, the usual one first.
Strings packages_for_module(std::string_view module);

// Whether the first of those is known to provide it, rather than guessed from its name.
bool is_well_known_module(std::string_view module);

// The likeliest import name of a package, given by its normalised name.
std::string module_for_package(const std::string& key);

// Whether a module exists only on other systems than `os`.
bool is_for_other_system(std::string_view module, Os os);

}  // namespace stackmend
