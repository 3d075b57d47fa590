#pragma once

#include "model/environment.h"
#include "model/machine.h"

namespace stackmend {

bool is_python_name(std::string_view file);

// "conda", "mamba" or "micromamba": the one that last changed the prefix.
std::string conda_program(const Machine& machine, const std::string& prefix);

// The real program behind a pyenv shim; any other path as it is.
std::string resolve_shim(const Machine& machine, const std::string& path);

// The interpreter of an environment directory; empty if it has none. It may be a dangling link.
std::string interpreter_in(const FileView& files, const std::string& prefix);

// What CPython would work out as it starts at this path, read from the files: the environment's kind, its
// interpreter and its flags. Nothing if no standard library or venv goes with the path.
std::optional<PythonEnvironment> probe_interpreter(const Machine& machine, const std::string& path);

// As site.py reads pyvenv.cfg: yes, unless it says otherwise.
bool includes_system_site(const std::map<std::string, std::string>& venv_settings);

}  // namespace stackmend
