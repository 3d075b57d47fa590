#pragma once

#include "knowledge/fields.h"

// data/locations.toml, which explains the fields.
namespace stackmend {

struct InstallRoot : Fields {
  std::string name = required("name");
  Strings checked_variables = list("variables");
  Strings variables = with_checked(list("other_variables"));
  Strings prefixes = list("prefixes");
  Strings windows_prefixes = list("windows_prefixes");
  Strings macos_libraries = list("macos_libraries");
  Strings windows_libraries = list("windows_libraries");
  Strings holds = list("holds");
  std::string program = text("program");
  std::string code = text("code");
  Strings asked_as = list("asked_as");

 private:
  Strings with_checked(Strings others) const;
};

struct LocationFacts : Fields {
  Strings compilers = list("compilers");
  Strings compiler_folders = list("compiler_folders");
  Strings prefix_variables = list("prefix_variables");
  Strings prefixes = list("prefixes");
  Strings folder_variables = list("folder_variables");
  Strings system_folders = list("system_folders");
  Strings installation_folders = list("installation_folders");
  Strings common_ground = list("common_ground");
  Strings hidden_folders = list("hidden_folders");
  Strings barren_folders = list("barren_folders");
  Strings package_folders = list("package_folders");
  std::vector<InstallRoot> roots = rows<InstallRoot>("root", /*identity=*/"name");
};

const LocationFacts& location_facts();
const InstallRoot& cuda_root();
const InstallRoot& cudnn_root();
const InstallRoot& libtorch_root();

// The environment variables that name one installation each, and whose values `check` judges.
Strings checked_root_variables();

}  // namespace stackmend
