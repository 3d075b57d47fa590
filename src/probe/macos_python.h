#pragma once

#include "model/environment.h"
#include "model/machine.h"

// What differs for a Python on macOS: python.org's, Homebrew's and Apple's frameworks, and fat executables.
namespace stackmend {

// The Python behind Apple's /usr/bin/python3, which only asks xcrun for one; any other path as it is.
std::string resolve_apple_stub(const FileView& files, const std::string& path);

// Fills in the system, the CPU and the real program, if the environment is a Mac's. A venv that was copied
// without the Python that it links to gets an assumed one.
void adapt_to_macos(const Machine& machine, PythonEnvironment& environment);

// Where a framework build keeps the user's packages; empty for any other build.
std::string framework_user_site(const Machine& machine, const Interpreter& python);
// Site directories outside the prefix, which Homebrew and Apple add.
Strings outer_site_directories(const Interpreter& python);

}  // namespace stackmend
