#pragma once

#include "base/text.h"

namespace stackmend {

// The interpreters in this machine's registry (PEP 514) as the `py` launcher prefers them: python.org's
// before others, and the newest first.
Strings registered_pythons();

}  // namespace stackmend
