#pragma once

#include "probe/rules/project.h"

namespace stackmend {

// A project's tool counts only if it would change this very environment.
ProjectRecord record_of(const SetupDraft& draft, const Project& project);

}  // namespace stackmend
