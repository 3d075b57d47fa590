#pragma once

#include "knowledge/fields.h"

// data/native.toml, which explains the fields.
namespace stackmend {

struct PluginHost : Fields {
  std::string name = required("name");
  Strings prefixes = required_list("prefixes");
};

struct DriverFacts : Fields {
  Strings libraries = list("libraries");
};

struct OpenMpFacts : Fields {
  std::string runtime_symbol = text("runtime_symbol");
  Strings entry_symbols = list("entry_symbols");
  std::string opened_by = text("opened_by");
  std::string opened = text("opened");
};

struct SystemLibrary : Fields {
  std::string library = required("library");
  std::string apt = required("apt");
  std::string conda = required("conda");
};

struct NativeFacts : Fields {
  std::vector<PluginHost> hosts = rows<PluginHost>("host");
  DriverFacts driver = section<DriverFacts>("driver");
  OpenMpFacts openmp = section<OpenMpFacts>("openmp");
  std::vector<SystemLibrary> system_libraries = rows<SystemLibrary>("system");
};

const NativeFacts& native_facts();

// "Python" or "OCaml" if that runtime supplies the symbol to the plug-ins that it loads; else empty.
std::string_view host_supplying(std::string_view symbol);

bool is_driver_library(std::string_view name);

// The row that names the system packages with this library; null if there is none.
const SystemLibrary* system_library(std::string_view name);

}  // namespace stackmend
