#pragma once

#include "history/history.h"

namespace stackmend {

// Whether a name is where the package offers what is defined at `home`, and no import that a module makes for
// itself.
bool is_own_place(std::string_view name, std::string_view home);
// Orders the names of one thing.
bool is_more_public(const std::string& left, const std::string& right);

// The name under which `removed_in` has what `last` has as `dotted_name`. Empty if there is none: a namesake
// counts only if it is the same object, is new in that release, or has the same parameters or names.
std::string moved_name(const PackageHistory& package, std::string_view dotted_name, const PastRelease& last,
                       const PastRelease& removed_in);

}  // namespace stackmend
