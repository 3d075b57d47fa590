#pragma once

#include "model/environment.h"
#include "model/machine.h"

namespace stackmend {

// python.exe, pythonw.exe, python3.13t.exe
bool is_windows_python_name(std::string_view file);

// The interpreter of an installation, a conda prefix, a venv, an embedded Python or WinPython; empty if the
// directory is none of them. A venv's may be absent.
std::string windows_interpreter_in(const FileView& files, const std::string& prefix);

// As probe_interpreter, for a Python on Windows.
std::optional<PythonEnvironment> probe_windows_python(const Machine& machine, const std::string& path);

}  // namespace stackmend
