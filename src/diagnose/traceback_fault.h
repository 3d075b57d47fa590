#pragma once

#include "model/api_need.h"
#include "model/environment.h"
#include "model/log_finding.h"
#include "model/machine.h"

namespace stackmend {

// What a traceback means in one environment. Packages go by their normalised names.
struct TracebackFault {
  enum class Kind {
    unmet_need,      // an installed package, or Python, does not give what `need` asks
    absent_package,  // nothing provides need.name. need.provider is empty if the package's name would be a
                     // guess
    unexplained,     // an installed package fails, and nothing says why
    program,         // the program's own code or data
  };

  Kind kind = Kind::unexplained;
  ApiNeed need;
  // Other releases are known to give it, or the asker's source leaves no doubt. A wrong call may look the
  // same.
  bool is_certain = false;
  std::string definition;  // the provider's file that would have it, from site-packages on; may be empty
  TracebackFrame asker;    // where it is asked for, or else the innermost frame
  Strings packages;        // on the traceback, the innermost first
  Strings called;          // that the program's own files on the traceback import
  Strings imported;        // by the innermost file of an installed package
  std::vector<TracebackFrame> own_frames;  // the outermost first
  bool is_in_import = false;               // of an installed package
  bool lacks_module = false;               // Python has found no such module
  bool is_refusal = false;                 // the package that the program called has raised it on purpose
  bool is_misspelt = false;                // the program asks for need.name, which no release has
  std::string exception;                   // "TypeError: ...", one line
};

// `tracebacks` are those of LogDiagnosis, and must not be empty.
TracebackFault find_traceback_fault(const std::vector<Traceback>& tracebacks, const Machine& machine,
                                    const PythonEnvironment& environment);

// Puts what the fault shows in the place of a finding that only its message gave.
void settle_traceback(LogDiagnosis& diagnosis, const TracebackFault& fault,
                      const PythonEnvironment& environment);

}  // namespace stackmend
