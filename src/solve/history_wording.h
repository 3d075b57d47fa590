#pragma once

#include "history/bounds.h"
#include "model/finding.h"

// The sentences of the fixes that come from the history. No other layer includes it.
namespace stackmend::solve {

// "removed in NumPy 2.0". Empty if the change has no known end.
std::string describe_change(const PackageHistory& package, const ApiNeed& need, const ApiChange& change);

// "install scipy 1.12.0, which has scipy.linalg.triu, and numpy 1.26.4 to go with it"
std::string describe_choice(const History& history, const ReleaseChoice& choice,
                            const Installation& installed);

std::string describe_other_python(const ReleaseChoice& choice, const Installation& installed);

// The change to the source that follows a name to its new place.
std::string describe_edit(const Finding& finding, const std::string& old_name, const std::string& new_name);

}  // namespace stackmend::solve
