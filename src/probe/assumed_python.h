#pragma once

#include "model/environment.h"
#include "model/machine.h"

// Packages can be checked without the Python that they are for: its platform and version say enough.
namespace stackmend {

// An environment with an interpreter that has no files, and with these directories on sys.path.
PythonEnvironment assumed_environment(Os os, const std::string& architecture, const Version& version,
                                      const std::string& prefix, const Strings& site_directories);

// Those of a build for the interpreter's system, CPU, version and flags, in the order in which it tries them.
Strings usual_extension_suffixes(const Interpreter& python);

// What the wheels in a directory of packages were built for, by the tags in their WHEEL files.
GivenPlatform platform_of_packages(const FileView& files, const std::string& directory);

// A directory of packages, as `pip install --target` makes it, or a prefix that has site-packages and no
// Python. Nothing if it is none, or if neither its wheels nor the user name another platform than this
// machine's. Throws InputError if nothing tells the Python version.
std::optional<PythonEnvironment> probe_package_directory(const Machine& machine,
                                                         const std::string& directory);

// Puts an assumed interpreter in place of the real one, where --os, --arch or --python name another.
void apply_given_platform(const Machine& machine, PythonEnvironment& environment);

}  // namespace stackmend
