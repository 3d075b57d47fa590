#pragma once

#include "adjust/adjustment.h"
#include "adjust/tools.h"
#include "locate/prefixes.h"
#include "locate/programs.h"
#include "locate/survey.h"

namespace stackmend::adjust {

// Never empty: a finding that no log showed is its own clue.
std::vector<Clue> clues_of(const LogFinding& fault);

// One error of a failed run, with all that a remedy for it may draw on.
class FailureContext : public FailedRun {
 public:
  FailureContext(const FailedRun& run, const LogFinding& error, Survey& directories,
                 const std::set<std::string>& excluded);

  const LogFinding& fault;
  const std::vector<Clue> clues;
  const FileView& files;
  Survey& survey;
  const Tools tools;
  const Machine command_machine;  // with the command's own variables and directory

  // Takes it, unless it has been tried or changes nothing.
  bool offer(Adjustment adjustment);
  const std::optional<Adjustment>& chosen() const { return m_chosen; }

  const Clue& clue() const { return clues.front(); }
  // Whether a message holds one of a row's `says`.
  bool says(const Strings& phrases) const;
  // The directory of the CMake build that the command works in, or empty.
  std::string cmake_directory() const;
  // The one that a direct call of make reads, or empty.
  std::string makefile_text() const;

 private:
  const std::set<std::string>& m_excluded;
  std::optional<Adjustment> m_chosen;
};

// Gets options to the compiler by the first way that is left (compiler_routes.cpp).
struct OptionRequest {
  std::string goal;
  CompilerOptions options;
  bool must_come_last = false;  // to win over the build's own
  bool needs_rebuild = false;   // objects that were compiled without them are of no use
  std::string caution;
};
bool offer_options(FailureContext& failure, const OptionRequest& request, Invocation base);
// Whether a makefile gives the variable a value that replaces the user's, or that the user's would replace.
bool assigns(std::string_view makefile, std::string_view variable);

// For compiling and linking against, and for the result to run (library_search.cpp).
void add_include_directory(const FailureContext& failure, Invocation& invocation,
                           const std::string& directory);
void add_library_directory(const FailureContext& failure, Invocation& invocation,
                           const std::string& directory);
bool is_default_library_directory(std::string_view directory);
// Not for another CPU or another C library.
bool is_usable_library(const FailureContext& failure, const SurveyedDirectory& directory,
                       const std::string& name);
// `-Wl,-rpath,DIRECTORY` as this command's compiler takes it. Nothing for the driver's stubs.
Strings run_path_options(const FailureContext& failure, const std::string& directory);

// A CUDA toolkit or another root at `prefix` (dependency_roots.cpp).
bool holds_root(const FailureContext& failure, const InstallRoot& root, const SurveyedDirectory& prefix);
Invocation with_root(const FailureContext& failure, const InstallRoot& root, const std::string& prefix);

// The proposers. Each offers its remedies, the likeliest first, and returns true once one is taken.
bool name_read_root(FailureContext& failure);
bool name_any_root(FailureContext& failure);
bool find_header(FailureContext& failure);
bool find_package(FailureContext& failure);
bool find_tool(FailureContext& failure);
bool find_link_library(FailureContext& failure);
bool find_loaded_library(FailureContext& failure);
bool link_defining_libraries(FailureContext& failure);
bool relax_diagnostics(FailureContext& failure);
bool set_standard(FailureContext& failure);
bool switch_string_abi(FailureContext& failure);
bool apply_known_setting(FailureContext& failure);
bool choose_toolkit(FailureContext& failure);
bool choose_host_compiler(FailureContext& failure);
bool set_architectures(FailureContext& failure);
bool lower_jobs(FailureContext& failure);
bool move_temporary_directory(FailureContext& failure);
bool switch_isolation(FailureContext& failure);
bool pin_build_tool(FailureContext& failure);
bool leave_source_directory(FailureContext& failure);

}  // namespace stackmend::adjust
