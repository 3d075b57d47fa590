#pragma once

#include <deque>

#include "base/memo.h"
#include "simulate/python/module_summary.h"

namespace stackmend::python {

struct Module {
  enum class Kind {
    absent,
    source,
    extension,
    namespace_package,
    opaque,  // built in, bytecode only, in a zip, or provided by a hook: it exists, and nothing more is known
  };

  Kind kind = Kind::absent;
  uint32_t number = 0;  // of a source module: its own, counted from 0
  std::string name;
  std::string path;     // the file; for a package its __init__
  Strings directories;  // where its submodules lie; empty unless it is a package
  const Module* parent = nullptr;
  const PathEntry* entry = nullptr;  // of sys.path; null for built-in and mapped modules

  bool exists() const { return kind != Kind::absent; }
  bool is_package() const { return !directories.empty(); }
  std::string_view top_name() const { return before(name, "."); }
  std::string_view last_name() const { return std::string_view(name).substr(name.rfind('.') + 1); }
  bool comes_from(PathEntry::Origin origin) const { return entry != nullptr && entry->origin == origin; }
  bool is_standard() const { return comes_from(PathEntry::Origin::standard_library); }
};

// Python's path-based finder over a view of the files. Every answer is kept, and threads may share it.
class ModuleFinder {
 public:
  ModuleFinder(const Machine& machine, const PythonEnvironment& environment);

  const PythonEnvironment& environment() const { return m_environment; }
  const FileView& files() const { return m_runtime.machine.files; }

  const Module& find(std::string_view dotted_name) const;
  const Module& find_child(const Module& parent, std::string_view name) const;
  // The top-level module that would be found if `hidden_by` were not on sys.path.
  Module find_behind(const std::string& name, const PathEntry& hidden_by) const;
  // Empty for a module that is not source.
  const ModuleSummary& summary_of(const Module& module) const;
  // Leaves the summary without them. Kept beside their linked form, they would be a fifth of all memory.
  std::vector<Step> take_steps(const Module& source) const {
    return std::exchange(summary_of(source).steps, {});
  }

  // Their sizes need not be asked for again.
  void for_each_source_read(const std::function<void(const std::string& path, uint64_t size)>& visit) const;

  // Nothing for a directory that cannot be read.
  const std::optional<Listing>& listing(const std::string& directory) const;
  // The names that could be imported from a directory.
  Strings module_names_in(const std::string& directory) const;
  // The module's name if the file is an extension for this interpreter, judged by its suffix; else empty.
  std::string_view extension_name(std::string_view file) const;

 private:
  bool find_in_directory(const std::string& directory, std::string_view name, Module& module) const;
  Module find_top_level(const std::string& name, const PathEntry* skipped) const;
  void note_size(const Module& module, uint64_t size) const;
  bool find_mapped(Module& module) const;
  bool is_built_in(const std::string& name) const;
  bool is_hooked(const std::string& name, bool by_editable_install) const;

  const PythonEnvironment& m_environment;
  Runtime m_runtime;
  Strings m_suffixes;
  Memo<Module> m_modules;
  mutable std::atomic<uint32_t> m_source_count = 0;
  NumberedMemo<ModuleSummary> m_summaries;
  mutable std::mutex m_read_mutex;
  mutable std::deque<std::pair<const Module*, uint64_t>> m_sizes_read;
  Memo<std::optional<Listing>> m_listings;
  Memo<std::string> m_hook_sources;
};

}  // namespace stackmend::python
