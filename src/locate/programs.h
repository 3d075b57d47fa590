#pragma once

#include "model/machine.h"

namespace stackmend {

// The first program of that name on PATH, or empty.
std::string find_on_path(const Machine& machine, std::string_view command);

// gcc, clang++-16, x86_64-linux-gnu-gcc, nvcc
bool is_compiler(std::string_view name);
// By name, each as a shell would find it.
std::map<std::string, std::string> compilers_on_path(const FileView& files, const std::string& search_path);
// On PATH and in the usual directories: g++ before clang++, and the newest first.
Strings installed_cxx_compilers(const Machine& machine);
// Visual Studio's and the system's g++-N, whose paths tell their versions. `check` keeps to these: it runs no
// compiler in order to choose one, and a snapshot is not to list the directories of PATH.
Strings versioned_cxx_compilers(const Machine& machine);

}  // namespace stackmend
