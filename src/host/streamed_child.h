#pragma once

#include <functional>

#include "host/child_process.h"

namespace stackmend {

// Runs a helper that gets a short `input` and whose output goes to `take` as it comes, until that returns
// false. The time limit is on silence, not on the whole. Safe to call from several threads.
ChildResult stream_child(const ChildRequest& request, std::string_view input,
                         const std::function<bool(std::string_view)>& take);

}  // namespace stackmend
