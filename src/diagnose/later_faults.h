#pragma once

#include <set>

#include "diagnose/load_causes.h"

namespace stackmend {

// Warnings for what loads and fails only when it is used. Faults in `seen` are left out, and added to it.
Causes describe_later_faults(const NativeProcess& process, const LoadContext& context,
                             std::set<const LoadFault*>& seen);

}  // namespace stackmend
