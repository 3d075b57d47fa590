#pragma once

#include "knowledge/table.h"

// The questions that data/macos.toml answers.
namespace stackmend {

const Table& macos_facts();

// Whether a path lies in one of the directories of that list.
bool is_in_macos_directories(std::string_view list, std::string_view path);
// Whether /usr/lib has a library of this file name.
bool comes_with_macos(std::string_view name);
// The row that says who ships a library; null if there is none.
const Table* macos_library_supplier(std::string_view name);

}  // namespace stackmend
