#pragma once

#include "knowledge/table.h"

// data/native.toml
namespace stackmend {

const Table& native_facts();

// "Python" or "OCaml" if that runtime supplies the symbol to the plug-ins that it loads; else empty.
std::string_view host_supplying(std::string_view symbol);

bool is_driver_library(std::string_view name);

// The row that names the system packages with this library; null if there is none.
const Table* system_library(std::string_view name);

}  // namespace stackmend
