#pragma once

#include "diagnose/traceback/sources.h"

namespace stackmend::traceback {

struct StatedBound {
  const Package* package = nullptr;
  std::string specifier;
};

// A bound that an error message sets for an installed package, and that the package does not meet:
// "please install mmcv>=2.0, <2.2", "needs NumPy 1.24 or less", "requires version 3.1 or newer of openpyxl".
std::optional<StatedBound> find_stated_bound(std::string_view message, const Sources& sources);

}  // namespace stackmend::traceback
