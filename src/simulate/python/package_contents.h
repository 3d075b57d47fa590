#pragma once

#include <unordered_set>

#include "simulate/python/module_finder.h"

namespace stackmend::python {

struct NativeFile {
  std::string path;
  std::string module;  // the name that it would be imported by; empty where its directory is no package
  std::string stem;    // the file's name up to its first dot
  bool is_test = false;
};

// What lies under one top-level package.
struct PackageContents {
  std::vector<NativeFile> native_files;  // shared libraries and extensions, for any Python and system
  std::vector<std::pair<std::string, std::string>> oddities;  // what cannot be read, and why
  Strings vendor_directories;  // those that are no package, or hold others' packages, and so may be put on
                               // sys.path
};

std::string why_not_opened(FileKind kind);

PackageContents list_contents(const ModuleFinder& finder, const Module& top);

}  // namespace stackmend::python
