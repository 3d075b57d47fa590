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

}  // namespace stackmend
