#pragma once

#include "ops/run/observed_run.h"
#include "solve/version_search.h"

// What a failed run says about the environment, and how two runs compare.
namespace stackmend {

// How and where a run ended. Equal for two runs that met the same fault.
struct RunMark {
  std::string failure;
  std::vector<size_t> own_lines;  // of the program's frames, the outermost first
  bool has_traceback = false;
  bool is_in_import = false;
  bool is_crash = false;

  bool operator==(const RunMark&) const = default;
};

RunMark mark_of(const ObservedRun& run);

enum class Advance { back, level, further };

Advance advance_between(const RunMark& earlier, const RunMark& later);

// The environment whose Python the run used, if that is another than this one.
const PythonEnvironment* other_python_in(const ObservedRun& run, const PythonEnvironment& environment);

// Whether another version of a package may cure a fault of this kind.
bool may_be_about_versions(Code code);

// Nothing if no change of this environment's packages could bear on the failure.
std::optional<RunFault> fault_of_packages_in(const ObservedRun& run, const PythonEnvironment& environment);

// The error that ended the run, or else one that says as much as is known.
Finding finding_of_failure(const ObservedRun& run);

// Nothing points at the installation: a usage message, a missing data file, a plain bug.
bool may_be_programs_own(const ObservedRun& run);

}  // namespace stackmend
