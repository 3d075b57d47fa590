#pragma once

#include "model/machine.h"

namespace stackmend {

// The system that most of the files are binaries of, unless --os names one. Nothing if none is a binary or is
// named as a library.
std::optional<Os> os_of_libraries(const Machine& machine, const Strings& paths);

// The files of a directory that are named as some system's libraries.
Strings libraries_in(const FileView& files, const std::string& directory);

}  // namespace stackmend
