#pragma once

#include "base/text.h"

namespace stackmend {

struct TracebackFrame {
  std::string path;
  size_t line = 0;
  std::string function;  // "<module>" for a module's body; empty where the log does not say
  std::string source;    // the line, if the log quotes it
};

// What one of the interpreter's own messages says is lacking.
struct Complaint {
  enum class Kind {
    none,
    module,              // `name` cannot be found
    name,                // the module `owner` has no `name`
    member,              // the class `owner` has no `name`
    keyword,             // the function `owner` has no parameter `name`
    too_many_arguments,  // the function `owner` does not take `count` by position
    missing_arguments,   // the function `owner` wants the quoted parameters in `name`
    package,             // a package asks for the package or module `name` to be installed
  };

  Kind kind = Kind::none;
  std::string owner;
  std::string name;
  size_t count = 0;
};

// One exception as Python prints it.
struct Traceback {
  std::vector<TracebackFrame> frames;  // the outermost first, without those of the import machinery
  std::string type;                    // without its module
  std::string message;                 // its first lines
  Complaint complaint;
};

}  // namespace stackmend
