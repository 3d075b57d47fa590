#pragma once

#include "base/os.h"
#include "knowledge/table.h"

// data/python.toml
namespace stackmend {

const Table& python_facts();

// A name such as `tests` or `docs`, which is shipped but not meant to be imported.
bool is_outside_library(std::string_view name);

// The row that says when the module left the standard library; null if it never did.
const Table* removed_standard_module(std::string_view name);

// The normalised names of the packages that may provide a module, the usual one first.
Strings packages_for_module(std::string_view module);

// The likeliest import name of a package, given by its normalised name.
std::string module_for_package(const std::string& key);

// Whether a module exists only on other systems than `os`.
bool is_for_other_system(std::string_view module, Os os);

}  // namespace stackmend
