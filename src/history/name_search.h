#pragma once

#include "history/history.h"

// Finds what a person means by a name.
namespace stackmend {

struct PackageName {
  const PackageHistory* package{};
  std::string name;
};

// "np.float" to "numpy.float".
std::string spelt_out(const History& history, std::string_view dotted_name);

// The definitions whose names end in these parts, each under its most public name. Reads all of the history.
std::vector<PackageName> find_by_last_parts(const History& history, std::string_view last_parts);

// Names that some release has, and that this one may be a slip for.
Strings near_history_names(const History& history, std::string_view dotted_name);

}  // namespace stackmend
