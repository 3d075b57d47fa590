#pragma once

#include "base/file_view.h"
#include "model/program.h"

namespace stackmend {

// The Python files and notebooks under `program.root`, shallow ones first. Environments, data and vendored
// trees are passed over.
void find_sources(const FileView& files, Program& program);

// `commands` are its console scripts, as "module:function".
void choose_entry_points(const FileView& files, const Strings& commands, Program& program);

// A file of a package is run as a module of it, if it imports by relative names.
EntryPoint entry_point_for(const FileView& files, const std::string& path);

}  // namespace stackmend
