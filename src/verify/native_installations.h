#pragma once

#include "verify/installations.h"

// The frameworks whose runner is compiled. Each looks in the named target; and on the rest of the machine if
// it is asked for, or if no target is named.
namespace stackmend::verify {

std::optional<Installation> find_libtorch(const SearchScope& scope, bool is_asked_for);
std::optional<Installation> find_ocaml_torch(const SearchScope& scope, bool is_asked_for);
std::optional<Installation> find_toolkit(const SearchScope& scope, bool is_asked_for);

}  // namespace stackmend::verify
