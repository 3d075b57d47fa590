#pragma once

#include "knowledge/table.h"

// data/wheel_libraries.toml
namespace stackmend {

// Whether a manylinux or musllinux wheel may count on every system to have the library.
bool is_part_of_linux(std::string_view library);
// The C and C++ runtimes among those, all of whose symbols have versions.
bool is_linux_runtime(std::string_view library);
// Whether such a runtime may define a symbol that is asked for without a version.
bool may_be_underlinked(std::string_view symbol);

// The rows that name the packages or the toolkit with this library.
std::vector<const Table*> suppliers_of(std::string_view library);

}  // namespace stackmend
