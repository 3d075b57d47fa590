#pragma once

#include "base/name_set.h"
#include "formats/python/effects.h"
#include "simulate/python/builtins.h"

namespace stackmend::python {

// The exceptions that a failed import or load raises, as bits so that a handler can catch several.
enum Exception : uint8_t {
  k_module_not_found = 1,
  k_import_error = 2,
  k_attribute_error = 4,
  k_os_error = 8,
  k_other_exception = 16,
};

// One thing that a module does to other modules or to the process while it is imported.
struct Step {
  enum class Kind : uint8_t {
    import,          // `target`, then each of `names` from it
    maybe_import,    // the same, under a condition that reading cannot decide
    read_attribute,  // `target` is the dotted name
    set_attribute,
    load_library,      // `target` is a path, a pattern or a soname
    load_own_library,  // `target` hints at a file of the module's package
    set_dlopen_flags,
    add_dll_directory,  // on Windows; with k_searches_path it is put on PATH
    raise,              // with a `target`, a SyntaxError for the feature of that description
    try_block,          // `steps` are its body; then come its handlers and its `else`
    handler,
    else_block,
  };

  Kind kind = Kind::import;
  bool is_certain = true;
  bool is_relative = false;  // written with dots, so Python 2 does not try the package first
  uint8_t exceptions = 0;    // raised, or caught
  uint32_t line = 0;
  long long flags = 0;  // dlopen's
  std::string target;
  std::vector<std::pair<std::string, uint32_t>> names;  // with their lines
  std::vector<Step> steps;
};

// What a module offers to those who import it.
struct Namespace {
  NameSet names;               // bound in any branch
  Strings own_imports;         // of a package: names that it takes from itself, as in `from . import x`
  Strings stars;               // modules that it imports `*` from
  Strings lazy_names;          // names that its __getattr__ supplies
  Strings tombstones;          // names for which its __getattr__ raises
  std::optional<Strings> all;  // only a literal __all__ that nothing changes
  bool has_all = false;
  bool is_open = false;  // it may have names that reading does not show
  // A lazy package lists its names under `if TYPE_CHECKING:`, as a stub would.
  bool lists_lazy_names = false;

  bool binds(std::string_view name) const { return names.contains(name); }
};

// A source file, reduced to what its import does. It depends on no other file, so all can be made in
// parallel.
struct ModuleSummary {
  mutable std::vector<Step> steps;  // until the ImportGraph takes them
  Namespace space;
  uint32_t error_line = 0;
  bool is_unreadable = false;
  bool writes_sys_modules = false;
  bool redirects_imports = false;  // it installs a finder, or changes its __path__
  bool replaces_itself = false;
  bool edits_sys_path = false;
  bool edits_sys_path_on_import = false;
  bool mentions_loading = false;
  bool loads_unknown_libraries = false;  // some of those calls could not be followed
};

struct SourceModule {
  std::string_view name;
  std::string_view path;
  bool is_package = false;
};

ModuleSummary summarise_module(std::string_view source, const SourceModule& module, const Runtime& runtime);

// The absolute name for `from .relative import`; empty if it climbs out of its top-level package.
std::string absolute_name(std::string_view written, const SourceModule& module);

// `names` gets what the namespace binds, for those who would look at it without building its index.
Namespace namespace_of(const SyntaxTree& tree, const Effects& effects, const SourceModule& module,
                       std::vector<std::string_view>& names);

}  // namespace stackmend::python
