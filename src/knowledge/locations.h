#pragma once

#include "knowledge/table.h"

// data/locations.toml, which explains the fields.
namespace stackmend {

const Table& location_facts();

struct InstallRoot {
  std::string name;
  Strings checked_variables;
  Strings variables;  // those, and the others
  Strings prefixes;
  Strings windows_prefixes;
  Strings macos_libraries;
  Strings windows_libraries;
  Strings holds;
  std::string program;
  std::string code;
  Strings asked_as;
};

const std::vector<InstallRoot>& install_roots();
const InstallRoot& cuda_root();
const InstallRoot& cudnn_root();
const InstallRoot& libtorch_root();

// The environment variables that name one installation each, and whose values `check` judges.
Strings checked_root_variables();

}  // namespace stackmend
