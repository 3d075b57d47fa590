#pragma once

#include "knowledge/fields.h"

// data/wheel_libraries.toml, which explains the fields.
namespace stackmend {

struct LinuxLibraries : Fields {
  Strings runtime = list("runtime");
  Strings others = list("others");
  Strings underlinked = list("underlinked");
  Strings mathematics = list("mathematics");
};

struct WheelSupplier : Fields {
  std::string name = required("name");
  Strings packages = required_list("packages");
  Strings libraries = required_list("libraries");
  bool machine_wide = flag("machine_wide");
};

struct WheelFacts : Fields {
  LinuxLibraries of_linux = section<LinuxLibraries>("linux");
  std::vector<WheelSupplier> suppliers = rows<WheelSupplier>("supplier");
};

// Whether a manylinux or musllinux wheel may count on every system to have the library.
bool is_part_of_linux(std::string_view library);
// The C and C++ runtimes among those, all of whose symbols have versions.
bool is_linux_runtime(std::string_view library);
// Whether such a runtime may define a symbol that is asked for without a version.
bool may_be_underlinked(std::string_view symbol);

// The rows that name the packages or the toolkit with this library.
std::vector<const WheelSupplier*> suppliers_of(std::string_view library);

}  // namespace stackmend
