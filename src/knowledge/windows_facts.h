#pragma once

#include "base/version.h"
#include "knowledge/table.h"

// data/windows.toml. Names of DLLs are in lower case.
namespace stackmend {

const Table& windows_facts();

// Such a name is no file: the loader maps it to a DLL of Windows.
bool is_api_set(std::string_view name);
// Windows takes these from its own directories, whatever else the search would find.
bool is_known_dll(std::string_view name);
bool is_part_of_windows(std::string_view name);

// The first of `[[rows]]` with a pattern in its `libraries` that matches; null if there is none.
const Table* windows_row(std::string_view rows, std::string_view name);

// Whether a Python looks for an extension's DLLs on PATH. conda-forge's builds of 3.8 to 3.13 do not; other
// channels' builds before 3.10 get the benefit of the doubt.
bool python_searches_path(const Version& version, bool is_conda);

// "3.12" for "python312.dll", "3.13t" for "python313t.dll", "3" for "python3.dll"; else empty.
std::string python_of_dll(std::string_view name);

}  // namespace stackmend
