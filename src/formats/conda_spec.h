#pragma once

#include "base/text.h"

namespace stackmend {

// A line of a conda record's `depends` or `constrains`: "numpy >=1.23,<2.0a0", "python_abi 3.11.* *_cp311".
struct CondaSpec {
  std::string name;
  std::string version;
};

CondaSpec parse_conda_spec(std::string_view line);

// By conda's order of versions, which unlike PEP 440's takes any text: "2024a", "9e", "1.1.1w".
// Nothing if the bound uses a form that is not understood.
std::optional<bool> meets_conda_bound(std::string_view version, std::string_view bound);

}  // namespace stackmend
