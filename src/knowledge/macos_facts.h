#pragma once

#include "knowledge/fields.h"

// The questions that data/macos.toml answers.
namespace stackmend {

struct MacosSupplier : Fields {
  Strings libraries = required_list("names");
  std::string brew = required("brew");
  std::string conda = required("conda");
};

struct MacosFacts : Fields {
  Strings system_folders = list("system_folders");
  Strings system_libraries = list("system_libraries");
  Strings protected_folders = list("protected_folders");
  Strings installer_folders = list("installer_folders");
  Strings user_folders = list("user_folders");
  Strings package_folders = list("package_folders");
  Strings foreign_symbol_prefixes = list("foreign_symbol_prefixes");
  std::vector<MacosSupplier> suppliers = rows<MacosSupplier>("library");
};

const MacosFacts& macos_facts();

bool is_inside_any(std::string_view path, const Strings& directories);
// Whether /usr/lib has a library of this file name.
bool comes_with_macos(std::string_view name);
// The row that says who ships a library; null if there is none.
const MacosSupplier* macos_library_supplier(std::string_view name);

}  // namespace stackmend
