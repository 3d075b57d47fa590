#pragma once

#include <tsl/robin_map.h>
#include <tsl/robin_set.h>

#include <deque>
#include <set>

#include "simulate/python/world.h"

namespace stackmend::python {

// A fault on its way up through the importers.
struct Failure {
  const ImportFault* fault = nullptr;  // null where a module raises by its own decision
  uint8_t exception = 0;
  const Module* swallowed_in = nullptr;
  uint32_t swallow_line = 0;
  bool has_fallback = false;  // the handler imports something else instead

  bool is_raised() const { return swallowed_in == nullptr; }
  // A lazily bound function that is missing travels up like the others, but the import sees no exception.
  bool waits_for_call() const {
    return fault != nullptr && fault->load != nullptr && fault->load->fails_on_call;
  }
  bool stops_import() const { return is_raised() && !waits_for_call(); }
};

using Failures = std::vector<Failure>;

// One simulated Python process. A real import stops at its first failure; this one goes on, so that the
// faults behind it show too.
//
// import_process.cpp follows the Python code, and import_process_native.cpp the libraries that it loads.
class ImportProcess {
 public:
  explicit ImportProcess(const World& world);

  // What keeps the interpreter itself from starting.
  const Failures& startup_failures() const { return m_startup_failures; }

  // As the user's program does it, or a function of `importer`.
  Failures import(const std::string& name, const Module* importer = nullptr, uint32_t line = 0);
  bool has_imported(const Module& module) const { return has_begun(module) && !m_failed.contains(&module); }
  // Whether a module that has run has assigned the missing name.
  bool is_patched(const ImportFault& fault) const;
  // Loads a file of `package` that no import reached, as code that reading cannot follow would.
  Failures try_unreached(const NativeFile& file, const Module& package);

  // The modules in the order in which they began to run.
  const std::vector<const Module*>& modules() const { return m_order; }
  const NativeProcess& native() const { return *m_native; }
  // Every library that was ever mapped here, also on trial or in a load that failed.
  const std::set<const LibraryFile*>& libraries_met() const { return m_libraries_met; }

 private:
  // The state of the `try` whose body is running.
  struct TryBody {
    std::vector<std::string_view> packages_imported;
    bool was_probe = false;
  };

  bool has_begun(const Module& module) const;
  void begin(const Module& module);
  const Failures& execute(const Module& module, const Module* importer, uint32_t line);
  void run(const Module& module, const std::vector<LinkedStep>& steps, Failures& failures,
           TryBody* body = nullptr);
  void run_import(const Module* importer, const LinkedStep& linked, Failures& failures);
  void run_try(const Module& module, const LinkedStep& block, Failures& failures);

  void start_interpreter();
  bool may_be_loaded_at_start(const std::string& path) const;
  void run_load(const Module& module, const Step& step, Failures& failures);
  Strings files_for(const Module& module, const Step& step) const;
  Failures load(const ImportFault& site, const Module& package, OpenMode mode, uint8_t exception);
  LoadResult open_with_help(const std::function<LoadResult()>& open, const Module& package, bool is_unreached,
                            std::set<std::string>& tried);
  bool loads_unknown_libraries(std::string_view top_name) const;
  bool supply_library(const LoadFault& fault, const Module& package, bool is_unreached,
                      std::set<std::string>& tried);
  bool supply_symbols(const LoadFault& fault, const Module& package, bool is_unreached,
                      std::set<std::string>& tried);
  Strings copies_of(const std::string& library, const Module& package) const;
  Failures failures_of(const LoadResult& result, const ImportFault& site, const Module& package,
                       uint8_t exception);

  const World& m_world;
  std::unique_ptr<NativeProcess> m_native;
  OpenMode m_dlopen_mode;
  Failures m_startup_failures;
  std::vector<bool> m_source_has_begun;  // by the modules' numbers
  tsl::robin_pg_set<const Module*> m_others_begun;
  tsl::robin_pg_map<const Module*, const Failures*> m_failed;
  std::deque<Failures> m_failed_outcomes;
  std::vector<const Module*> m_order;
  std::vector<std::string_view> m_patched_names;
  std::vector<std::pair<const Module*, const Step*>> m_maybe_imports;
  std::deque<ImportFault> m_faults;
  std::deque<LinkedStep> m_user_imports;
  std::set<const LibraryFile*> m_libraries_met;
  int m_depth = 0;
};

}  // namespace stackmend::python
