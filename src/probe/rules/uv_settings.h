#pragma once

#include "probe/rules/project.h"

namespace stackmend {

// uv.toml, [tool.uv] and the UV_* environment variables. `project` may be null. Where uv is not the
// environment's installer, only the project's own settings count. Returns whether they name any place to take
// packages from; those then replace pip's.
bool read_uv_settings(SetupDraft& draft, const Project* project, bool is_installer);

}  // namespace stackmend
