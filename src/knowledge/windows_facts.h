#pragma once

#include "base/version.h"
#include "knowledge/fields.h"
#include "knowledge/patterns.h"

// data/windows.toml, which explains the fields. Names of DLLs are in lower case.
namespace stackmend {

struct SideBySideDlls : Fields {
  Strings libraries = required_list("libraries");
};

struct NewerDlls : Fields {
  std::string windows = required("windows", Form::version);
  Strings libraries = required_list("libraries");
};

struct RuntimeBreak : Fields {
  std::string library = required("library");
  std::string version = required("version", Form::version);
  std::string imports = required("imports");
  std::string unless_imports = required("unless_imports");
};

struct DllSupplier : Fields {
  std::string name = required("name");
  Strings libraries = required_list("libraries");
  bool machine_wide = flag("machine_wide");
  bool only_grows = flag("only_grows");
  std::string fix = required("fix");
  std::string winget = text("winget");
};

struct WindowsFacts : Fields {
  Strings known = list("known");
  Strings system = list("system");
  Strings conda_folders = list("conda_folders");
  std::vector<SideBySideDlls> side_by_side = rows<SideBySideDlls>("side_by_side");
  std::vector<NewerDlls> since = rows<NewerDlls>("since");
  std::vector<RuntimeBreak> runtime_breaks = rows<RuntimeBreak>("runtime_break");
  std::vector<DllSupplier> suppliers = rows<DllSupplier>("supplier");
};

const WindowsFacts& windows_facts();

// Such a name is no file: the loader maps it to a DLL of Windows.
bool is_api_set(std::string_view name);
// Windows takes these from its own directories, whatever else the search would find.
bool is_known_dll(std::string_view name);
bool is_part_of_windows(std::string_view name);

// Whether a Python looks for an extension's DLLs on PATH. conda-forge's builds of 3.8 to 3.13 do not; other
// channels' builds before 3.10 get the benefit of the doubt.
bool python_searches_path(const Version& version, bool is_conda);

// "3.12" for "python312.dll", "3.13t" for "python313t.dll", "3" for "python3.dll"; else empty.
std::string python_of_dll(std::string_view name);

}  // namespace stackmend
