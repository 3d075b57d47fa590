#pragma once

#include "base/text.h"

namespace stackmend {

// How the name of a need starts that only Python 2 has among its built-in names, such as xrange.
constexpr std::string_view k_python_2_builtin = "__builtin__.";

// What some code asks of a Python package, exactly enough to look for it in the package's other releases.
struct ApiNeed {
  enum class Kind {
    name,     // a module, a name in it, or a member of a class
    call,     // a function or class that takes these arguments
    numpy_1,  // the user's extensions were built for NumPy 1
    version,  // a release within `specifier`
  };

  Kind kind = Kind::name;
  std::string name;      // dotted, from the top-level module on: "sklearn.base.BaseEstimator._get_tags"
  std::string user;      // the normalised name of the package that asks; empty for the user's own code
  std::string provider;  // that of the package which is asked, or "python"; if empty, `name` tells
  std::string specifier;

  // Of a call: as much of it as is known.
  std::optional<size_t> positional_count;  // without `self`
  Strings keywords;
  Strings omitted;  // parameters that it does not pass
  // It was seen to fail, so no decorator takes what the parameters refuse.
  bool was_refused = false;

  bool operator==(const ApiNeed&) const = default;
};

}  // namespace stackmend
